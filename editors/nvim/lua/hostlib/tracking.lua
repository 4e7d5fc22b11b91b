-- Attaching buffers to the server, and keeping their marks up to date.
local config = require("hostlib.config")
local marks = require("hostlib.marks")

local M = {}

local REQUEST_CANCELLED = -32800
-- A server that dies this often within a minute is left dead.
local MAX_DEATHS = 3
local deaths = {}
-- By buffer: its timer, and the request that is under way.
local states = {}

function M.client(buffer)
  return vim.lsp.get_clients({ bufnr = buffer, name = "hostlib" })[1]
end

function M.buffers()
  local buffers = vim.tbl_keys(states)
  table.sort(buffers)
  return buffers
end

-- With no answer, the buffer is cleared.
local function show(buffer, answer)
  marks.draw(buffer, answer)
  vim.api.nvim_exec_autocmds("User", { pattern = "HostlibUpdate", data = { buffer = buffer } })
  vim.cmd.redrawstatus({ bang = true })
end

local function request(buffer)
  local state, client = states[buffer], M.client(buffer)
  if not (state and client and config.enabled) then
    return
  end
  if state.request and client.requests[state.request] then
    client:cancel_request(state.request)
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) }, context = 0, watch = true }
  if config.revision == "index" then
    params.index = true
  else
    params.revision = config.revision
  end
  local _, id
  -- With buffer 0 in place of its number, the request would overtake the pending edit.
  _, id = client:request("hostlib/diff", params, function(failure, answer)
    if states[buffer] ~= state or state.request ~= id or not config.enabled then
      return
    end
    if failure and failure.code ~= REQUEST_CANCELLED then
      vim.notify_once(failure.message, vim.log.levels.WARN)
      show(buffer, nil)
    elseif answer and answer.version == vim.lsp.util.buf_versions[buffer] then
      show(buffer, answer)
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

function M.refresh_all()
  for _, buffer in ipairs(M.buffers()) do
    if config.enabled then
      M.refresh(buffer)
    else
      show(buffer, nil)
    end
  end
end

local function on_attach(_, buffer)
  if not states[buffer] then
    states[buffer] = { timer = vim.uv.new_timer() }
    local function refresh()
      M.refresh(buffer)
    end
    vim.api.nvim_buf_attach(buffer, false, {
      on_lines = refresh,
      on_reload = refresh,
      on_detach = function()
        states[buffer].timer:close()
        states[buffer] = nil
      end,
    })
  end
  M.refresh(buffer)
end

local function is_given_up()
  deaths = vim.tbl_filter(function(time)
    return os.time() - time < 60
  end, deaths)
  return #deaths >= MAX_DEATHS
end

local on_exit = vim.schedule_wrap(function(status, signal)
  local has_died = status ~= 0 or signal ~= 0
  if has_died then
    table.insert(deaths, os.time())
  end
  for _, buffer in ipairs(M.buffers()) do
    local client = M.client(buffer)
    if not client or client:is_stopped() then
      show(buffer, nil)
      if has_died then
        M.attach(buffer)
      end
    end
  end
  if is_given_up() then
    vim.notify_once("hostlib: the server keeps failing: see :checkhealth hostlib", vim.log.levels.WARN)
  end
end)

function M.attach(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.v.exiting ~= vim.NIL or is_given_up() then
    return
  end
  local name = vim.api.nvim_buf_get_name(buffer)
  local is_file = vim.bo[buffer].buftype == "" and name ~= "" and not name:find("/.git/", 1, true)
  local root = is_file and not name:find("^%w+://") and vim.fs.root(buffer, ".git")
  if not root then
    return
  end
  if type(config.cmd) == "table" and vim.fn.executable(config.cmd[1]) == 0 then
    local message = "hostlib: the command '%s' was not found: see :help hostlib-install"
    return vim.notify_once(message:format(config.cmd[1]), vim.log.levels.WARN)
  end
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.general.positionEncodings = { "utf-8" }
  vim.lsp.start({
    name = "hostlib",
    cmd = config.cmd,
    root_dir = root,
    capabilities = capabilities,
    on_attach = on_attach,
    on_exit = on_exit,
    handlers = {
      ["hostlib/baseChanged"] = function(_, moved)
        M.refresh(vim.uri_to_bufnr(moved.uri))
      end,
    },
  }, { bufnr = buffer })
  M.refresh(buffer)
end

-- Before a buffer gets another name: the server knows it by its old one.
function M.detach(buffer)
  local client = M.client(buffer)
  if client then
    vim.lsp.buf_detach_client(buffer, client.id)
    show(buffer, nil)
  end
end

return M
