-- Runs a test's Lua, which is the first argument, with these helpers. They fail after half a minute.
function Keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

function Await(expected, read)
  local found
  local is_there = vim.wait(30000, function()
    found = read()
    return vim.deep_equal(found, expected)
  end, 10)
  assert(is_there, ("expected %s, and found %s"):format(vim.inspect(expected), vim.inspect(found)))
end

function Equal(expected, found)
  assert(vim.deep_equal(found, expected), ("expected %s, and found %s"):format(vim.inspect(expected), vim.inspect(found)))
end

-- nil until the first answer.
function Status(expected)
  Await(expected, function()
    return vim.b.hostlib_status
  end)
end

function Marks()
  local marks = vim.api.nvim_buf_get_extmarks(0, require("hostlib.marks").namespace, 0, -1, { details = true })
  return vim.tbl_map(function(mark)
    return { mark[4].sign_hl_group, mark[2], mark[3] }
  end, marks)
end

function Lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true)
end

function Git(...)
  assert(vim.system({ "git", ... }):wait().code == 0)
end

Notices = {}
vim.notify = function(message)
  table.insert(Notices, message)
end

assert(loadstring(arg[1]))()
Equal("", vim.v.errmsg)
