-- Marks what changed in a buffer since a git revision, while you type. See :help hostlib.
local actions = require("hostlib.actions")
local config = require("hostlib.config")
local marks = require("hostlib.marks")
local tracking = require("hostlib.tracking")

local M = { preview = actions.preview, revert = actions.revert, refresh = tracking.refresh }

function M.next_change(count)
  actions.jump(1, count or vim.v.count1)
end

function M.previous_change(count)
  actions.jump(-1, count or vim.v.count1)
end

-- Of this buffer, or of all that are attached.
function M.quickfix(all)
  local items = {}
  for _, buffer in ipairs(all and tracking.buffers() or { vim.api.nvim_get_current_buf() }) do
    vim.list_extend(items, marks.items(buffer))
  end
  vim.fn.setqflist({}, " ", { title = "Changes since " .. config.revision, items = items })
  vim.cmd.cwindow()
end

function M.toggle()
  config.enabled = not config.enabled
  tracking.refresh_all()
end

-- A revision, or "index".
function M.set_base(revision)
  config.revision = revision or "HEAD"
  tracking.refresh_all()
end

function M.status(buffer)
  return vim.b[buffer or 0].hostlib_status or ""
end

-- The keys are global, so that any mapping which comes later takes their place.
local function map_if_free(keys, action, description)
  if vim.fn.maparg(keys, "n") == "" then
    vim.keymap.set("n", keys, action, { desc = description })
  end
end

function M.setup(options)
  for key, value in pairs(options or {}) do
    config[key] = value
  end
  -- Startup may be past the point at which Neovim would load this itself.
  vim.cmd.runtime("plugin/hostlib.lua")
  marks.define_highlights()
  if config.keys then
    map_if_free("]h", M.next_change, "Next structural change")
    map_if_free("[h", M.previous_change, "Previous structural change")
  end
  local group = vim.api.nvim_create_augroup("hostlib", {})
  local function on(events, action)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        action(event.buf)
      end,
    })
  end
  -- A buffer may get its name, or its repository, long after it was opened.
  on({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost", "BufEnter", "FocusGained" }, tracking.attach)
  on("BufFilePre", tracking.detach)
  on("ColorScheme", marks.define_highlights)
  vim.iter(vim.api.nvim_list_bufs()):each(tracking.attach)
end

return M
