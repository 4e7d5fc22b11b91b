-- Marks what changed in a buffer since a git revision, while you type. Needs Neovim 0.11.
local marks = require("hostlib.marks")

local M = {}

local config = { cmd = { "hostlib", "lsp" }, revision = "HEAD", delay_ms = 100, keys = true }
local REQUEST_CANCELLED = -32800
-- By buffer: its timer, and the request that is under way.
local states = {}

local function request(buffer)
  local state = states[buffer]
  local client = state and vim.lsp.get_clients({ bufnr = buffer, name = "hostlib" })[1]
  if not client then
    return
  end
  if state.request then
    client:cancel_request(state.request)
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) }, revision = config.revision, context = 0 }
  local _, id
  -- With buffer 0 in place of its number, the request would overtake the pending edit.
  _, id = client:request("hostlib/diff", params, function(failure, answer)
    if state.request == id then
      state.request = nil
    end
    if failure and failure.code ~= REQUEST_CANCELLED then
      vim.notify_once(failure.message, vim.log.levels.WARN)
    elseif answer and states[buffer] and answer.version == vim.lsp.util.buf_versions[buffer] then
      marks.draw(buffer, answer)
      vim.api.nvim_exec_autocmds("User", { pattern = "HostlibUpdate", data = { buffer = buffer } })
    end
  end, buffer)
  state.request = id
end

-- Ask again once typing has paused.
function M.refresh(buffer)
  if states[buffer] then
    states[buffer].timer:start(config.delay_ms, 0, vim.schedule_wrap(function()
      request(buffer)
    end))
  end
end

local function on_attach(_, buffer)
  if not states[buffer] then
    states[buffer] = { timer = vim.uv.new_timer() }
    vim.api.nvim_buf_attach(buffer, false, {
      on_lines = function()
        M.refresh(buffer)
      end,
      on_reload = function()
        M.refresh(buffer)
      end,
      on_detach = function()
        states[buffer].timer:close()
        states[buffer] = nil
      end,
    })
  end
  if config.keys then
    vim.keymap.set("n", "]h", M.next_change, { buffer = buffer, desc = "Next structural change" })
    vim.keymap.set("n", "[h", M.previous_change, { buffer = buffer, desc = "Previous structural change" })
  end
  M.refresh(buffer)
end

local function attach(buffer)
  local is_file = vim.bo[buffer].buftype == "" and vim.api.nvim_buf_get_name(buffer) ~= ""
  local root = is_file and vim.fs.root(buffer, ".git")
  if not root or vim.api.nvim_buf_get_name(buffer):find("/.git/", 1, true) then
    return
  end
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.general.positionEncodings = { "utf-8" }
  vim.lsp.start(
    { name = "hostlib", cmd = config.cmd, root_dir = root, capabilities = capabilities, on_attach = on_attach },
    { bufnr = buffer }
  )
end

function M.next_change()
  marks.jump(1)
end

function M.previous_change()
  marks.jump(-1)
end

function M.setup(options)
  config = vim.tbl_extend("force", config, options or {})
  marks.define_highlights()
  local group = vim.api.nvim_create_augroup("hostlib", {})
  local function on(events, action)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        action(event.buf)
      end,
    })
  end
  on({ "BufReadPost", "BufNewFile" }, attach)
  -- A commit made elsewhere changes the answer with no edit to the buffer.
  on({ "FocusGained", "BufEnter", "ShellCmdPost" }, M.refresh)
  on("ColorScheme", marks.define_highlights)
  vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):each(attach)
end

return M
