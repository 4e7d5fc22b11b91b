-- What can be done at the cursor: jump, see the old code, revert.
local marks = require("hostlib.marks")
local tracking = require("hostlib.tracking")

local M = {}

local TIMEOUT_MS = 15000

local function is_ahead(item, line, column, direction)
  return (item.lnum == line and item.col - column or item.lnum - line) * direction > 0
end

-- Go `count` changes forward (1) or back (-1), wrapping round.
function M.jump(direction, count)
  local items = vim.iter(marks.items(vim.api.nvim_get_current_buf()))
  items = (direction < 0 and items:rev() or items):totable()
  if #items == 0 then
    return vim.notify("hostlib: no changes")
  end
  local at = { lnum = vim.fn.line("."), col = vim.fn.col(".") }
  for _ = 1, count do
    at = vim.iter(items):find(function(item)
      return is_ahead(item, at.lnum, at.col, direction)
    end) or items[1]
  end
  vim.cmd("normal! m'")
  vim.api.nvim_win_set_cursor(0, { at.lnum, at.col - 1 })
  vim.cmd("normal! zv")
end

-- It waits, so that the answer is for the buffer as it is. Gives nothing after telling of a failure.
local function ask(method, params)
  local buffer = vim.api.nvim_get_current_buf()
  local client = tracking.client(buffer)
  if not client then
    return vim.notify("hostlib: this buffer is not attached: see :checkhealth hostlib", vim.log.levels.WARN)
  end
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  local reply, reason = client:request_sync(method, params, TIMEOUT_MS, buffer)
  if not reply or reply.err then
    return vim.notify(reply and reply.err.message or "hostlib: " .. tostring(reason), vim.log.levels.WARN)
  end
  if type(reply.result) ~= "table" or vim.tbl_isempty(reply.result) then
    return vim.notify("hostlib: no change here")
  end
  return reply.result
end

function M.preview()
  local old = ask("hostlib/oldCode", { position = { line = vim.fn.line(".") - 1 } })
  if not old then
    return
  end
  if #old.lines == 0 then
    return vim.notify("hostlib: these lines are new")
  end
  local options = { border = "rounded", title = "Before, at line " .. old.firstLine + 1, focus_id = "hostlib" }
  local buffer = vim.lsp.util.open_floating_preview(old.lines, "", options)
  vim.bo[buffer].syntax = vim.bo.filetype
end

-- The change under the cursor, or with a first and a last line all that they hold.
function M.revert(first, last)
  local cursor = { line = vim.fn.line(".") - 1, character = vim.fn.col(".") - 1 }
  local range = { start = cursor, ["end"] = cursor }
  if first then
    range = { start = { line = first - 1, character = 0 }, ["end"] = { line = last or first, character = 0 } }
  end
  local actions = ask("textDocument/codeAction", { range = range, context = { diagnostics = {} } })
  if actions then
    vim.lsp.util.apply_workspace_edit(actions[1].edit, "utf-8")
  end
end

return M
