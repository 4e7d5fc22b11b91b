-- Drawing the server's answer in a buffer, and finding the marks again.
local M = {}

M.namespace = vim.api.nvim_create_namespace("hostlib")

local looks = {
  insert = { group = "HostlibInsert", sign = "+", link = "DiffAdd" },
  replace = { group = "HostlibReplace", sign = "~", link = "DiffText" },
  delete = { group = "HostlibDelete", sign = "-", link = "DiffDelete" },
  move = { group = "HostlibMove", sign = ">", link = "DiffChange" },
}
local MAX_DELETED_CHARS = 40

function M.define_highlights()
  for _, look in pairs(looks) do
    vim.api.nvim_set_hl(0, look.group, { link = look.link, default = true })
  end
end

-- JSON's null arrives as vim.NIL, which Lua takes for true.
local function present(value)
  return value ~= vim.NIL and value or nil
end

local function put(buffer, kind, row, column, options)
  local look = looks[kind]
  options = vim.tbl_extend("keep", options, {
    sign_text = look.sign,
    sign_hl_group = look.group,
    priority = kind == "move" and 150 or 160, -- An edit shows above the move that holds it.
    strict = false,
  })
  vim.api.nvim_buf_set_extmark(buffer, M.namespace, row, column, options)
end

local function highlight(buffer, kind, range, note)
  put(buffer, kind, range.start.line, range.start.character, {
    end_row = range["end"].line,
    end_col = range["end"].character,
    hl_group = looks[kind].group,
    virt_text = note and { { note, "Comment" } },
  })
end

local function show_deleted(buffer, row, text)
  local excerpt = vim.fn.strcharpart(vim.trim(text):match("[^\r\n]*"), 0, MAX_DELETED_CHARS)
  put(buffer, "delete", row, 0, { virt_text = { { "- " .. excerpt, looks.delete.group } } })
end

-- The buffer has no place for what is gone: it is told at the end of the nearest line.
local function draw_row(buffer, answer, row, told)
  local before, after = present(row.before), present(row.after)
  for _, mark in ipairs(before and before.marks or {}) do
    local index = present(mark.change)
    if mark.kind == "delete" and not told[index or row.anchor] then
      told[index or row.anchor] = true
      show_deleted(buffer, row.anchor, index and answer.changes[index + 1].beforeText or before.text)
    end
  end
  for _, mark in ipairs(answer.mode == "line" and after and after.marks or {}) do
    highlight(buffer, mark.emphasised and "replace" or mark.kind, mark.range)
  end
end

function M.clear(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, M.namespace, 0, -1)
end

-- Positions must be in bytes, which is the encoding that the plugin asks for.
function M.draw(buffer, answer)
  M.clear(buffer)
  for _, change in ipairs(answer.changes) do
    if present(change.after) then
      local origin = change.kind == "move" and ("moved from line " .. change.before.start.line + 1)
      highlight(buffer, change.kind, change.after, origin or nil)
    end
  end
  local told = {}
  for _, hunk in ipairs(answer.hunks) do
    for _, row in ipairs(hunk) do
      draw_row(buffer, answer, row, told)
    end
  end
end

-- Go to the nearest mark after (1) or before (-1) the cursor, wrapping round.
function M.jump(direction)
  local marks = vim.api.nvim_buf_get_extmarks(0, M.namespace, 0, -1, {})
  if #marks == 0 then
    return vim.notify("hostlib: no changes")
  end
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local first, last = 1, #marks
  if direction < 0 then
    first, last = last, first
  end
  local target = marks[first]
  for index = first, last, direction do
    local mark = marks[index]
    local ahead = mark[2] + 1 == row and mark[3] - column or mark[2] + 1 - row
    if ahead * direction > 0 then
      target = mark
      break
    end
  end
  vim.cmd("normal! m'")
  vim.api.nvim_win_set_cursor(0, { math.min(target[2] + 1, vim.fn.line("$")), target[3] })
end

return M
