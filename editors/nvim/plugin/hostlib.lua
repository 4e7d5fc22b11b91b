vim.api.nvim_create_user_command("HostlibNext", function()
  require("hostlib").next_change()
end, { desc = "Jump to the next structural change" })

vim.api.nvim_create_user_command("HostlibPrevious", function()
  require("hostlib").previous_change()
end, { desc = "Jump to the previous structural change" })
