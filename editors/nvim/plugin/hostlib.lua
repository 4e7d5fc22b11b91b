local function command(name, options, action)
  vim.api.nvim_create_user_command("Hostlib" .. name, function(given)
    action(require("hostlib"), given)
  end, options)
end

command("Next", { count = 1, desc = "Jump to the next structural change" }, function(hostlib, given)
  hostlib.next_change(given.count)
end)

command("Previous", { count = 1, desc = "Jump to the previous structural change" }, function(hostlib, given)
  hostlib.previous_change(given.count)
end)

command("Preview", { desc = "Show the old code" }, function(hostlib)
  hostlib.preview()
end)

command("Revert", { range = true, desc = "Undo the change at the cursor, or those in a range" }, function(hostlib, given)
  hostlib.revert(given.range > 0 and given.line1 or nil, given.line2)
end)

command("Quickfix", { bang = true, desc = "List the changes, with ! of every buffer" }, function(hostlib, given)
  hostlib.quickfix(given.bang)
end)

command("Toggle", { desc = "Hide or show the marks" }, function(hostlib)
  hostlib.toggle()
end)

local function usual_bases()
  return { "HEAD", "index" }
end

command("Base", { nargs = "?", complete = usual_bases, desc = "Compare with a revision, or the index" }, function(hostlib, given)
  hostlib.set_base(given.fargs[1])
end)
