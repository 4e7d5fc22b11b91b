-- :checkhealth hostlib
local config = require("hostlib.config")

local M = {}

local function check_server()
  local advice = "In hostlib's clone, run: pipx install '.[lsp]'"
  if vim.fn.executable(config.cmd[1]) == 0 then
    return vim.health.error(("The command '%s' was not found"):format(config.cmd[1]), advice)
  end
  -- With no input the server ends at once. If it cannot run, it names the cause.
  local done = vim.system(config.cmd, { stdin = "", text = true }):wait(30000)
  if done.code ~= 0 then
    return vim.health.error("The server does not start: " .. vim.trim(done.stderr or ""), advice)
  end
  vim.health.ok("The server starts: " .. table.concat(config.cmd, " "))
end

function M.check()
  vim.health.start("hostlib")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Neovim 0.11 or later is needed")
  end
  if vim.fn.executable("git") == 0 then
    vim.health.error("git was not found")
  end
  check_server()
  if vim.fn.exists("#hostlib") == 0 then
    vim.health.warn("setup() has not been called", 'Add require("hostlib").setup() to your init.lua')
  end
  local attached = #require("hostlib.tracking").buffers()
  vim.health.info(("Base: %s. Buffers attached: %d."):format(config.revision, attached))
end

return M
