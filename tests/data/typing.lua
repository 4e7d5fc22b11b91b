-- Edits a.py as a user would, and prints the plugin's marks and jumps as JSON.
local updates = 0
vim.api.nvim_create_autocmd("User", {
  pattern = "HostlibUpdate",
  callback = function()
    updates = updates + 1
  end,
})

local function marks_after(keys)
  local seen = updates
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
  assert(vim.wait(60000, function()
    return updates > seen
  end, 10))
  local namespace = require("hostlib.marks").namespace
  return vim.tbl_map(function(mark)
    return { mark[4].sign_hl_group, mark[2], mark[3] }
  end, vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true }))
end

require("hostlib").setup({ cmd = vim.json.decode(vim.env.HOSTLIB_COMMAND) })
local found = { opened = marks_after(":edit a.py<CR>"), jumps = {} }
found.edited = marks_after(":1,2move 4<CR>5G$r2jddA + 1<Esc>gg0")
for _, key in ipairs({ "]h", "]h", "]h", "[h" }) do
  vim.cmd.normal(key)
  table.insert(found.jumps, vim.api.nvim_win_get_cursor(0))
end
found.undone = marks_after(":undo 0<CR>")
io.stdout:write(vim.json.encode(found))
