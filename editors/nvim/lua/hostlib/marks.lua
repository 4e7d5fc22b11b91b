-- Drawing the server's answer in a buffer, and finding the marks again.
local M = {}

M.namespace = vim.api.nvim_create_namespace("hostlib")

local KINDS = { "insert", "replace", "delete", "move" }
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

-- The buffer has no place for what is gone: it is told at the end of the nearest line.
local function deletion(line, text, summary)
  local excerpt = vim.fn.strcharpart(vim.trim(text):match("[^\r\n]*"), 0, MAX_DELETED_CHARS)
  local at = { line = line, character = 0 }
  return { kind = "delete", start = at, summary = summary, note = { "- " .. excerpt, looks.delete.group } }
end

local function of_change(change)
  if not present(change.after) then
    return deletion(change.anchor, change.beforeText, change.summary)
  end
  return {
    kind = change.kind,
    start = change.after.start,
    stop = change.after["end"],
    summary = change.summary,
    note = change.kind == "move" and { change.summary, "Comment" } or nil,
  }
end

local function of_lines(hunks)
  local found = {}
  for _, hunk in ipairs(hunks) do
    local told = {}
    for _, row in ipairs(hunk) do
      local before, after = present(row.before), present(row.after)
      if before and before.marks[1] and before.marks[1].kind == "delete" and not told[row.anchor] then
        told[row.anchor] = true
        table.insert(found, deletion(row.anchor, before.text, "deleted lines"))
      end
      for index, mark in ipairs(after and after.marks or {}) do
        local kind = mark.emphasised and "replace" or mark.kind
        local summary = index == 1 and vim.trim(after.text) or nil
        table.insert(found, { kind = kind, start = mark.range.start, stop = mark.range["end"], summary = summary })
      end
    end
  end
  return found
end

local function status_of(answer, found)
  local parts = {}
  for _, kind in ipairs(KINDS) do
    local own = vim.tbl_filter(function(mark)
      return mark.kind == kind and mark.summary ~= nil
    end, found)
    table.insert(parts, #own > 0 and looks[kind].sign .. #own or "")
  end
  table.insert(parts, answer.formattingOnly and "formatting only" or "")
  for _, notice in ipairs(answer.notices) do
    table.insert(parts, notice.text)
  end
  return (vim.trim(table.concat(parts, " ")):gsub("  +", " "))
end

-- Positions must be in bytes, which is the encoding that the plugin asks for. No answer clears.
function M.draw(buffer, answer)
  vim.api.nvim_buf_clear_namespace(buffer, M.namespace, 0, -1)
  local found, summaries = {}, {}
  if answer then
    found = answer.mode == "line" and of_lines(answer.hunks) or vim.tbl_map(of_change, answer.changes)
  end
  for id, mark in ipairs(found) do
    local look = looks[mark.kind]
    summaries[id] = mark.summary or false
    vim.api.nvim_buf_set_extmark(buffer, M.namespace, mark.start.line, mark.start.character, {
      id = id,
      end_row = mark.stop and mark.stop.line,
      end_col = mark.stop and mark.stop.character,
      hl_group = mark.stop and look.group,
      virt_text = mark.note and { mark.note },
      sign_text = look.sign,
      sign_hl_group = look.group,
      priority = mark.kind == "move" and 150 or 160, -- An edit shows above the move that holds it.
      strict = false,
    })
  end
  vim.b[buffer].hostlib_summaries = summaries
  vim.b[buffer].hostlib_status = answer and status_of(answer, found) or ""
end

-- Each change as a quickfix item, at the place to which typing has since taken it.
function M.items(buffer)
  local items, summaries = {}, vim.b[buffer].hostlib_summaries or {}
  local last_line = vim.api.nvim_buf_line_count(buffer)
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(buffer, M.namespace, 0, -1, {})) do
    local id, row, column = unpack(mark)
    if summaries[id] then
      table.insert(items, { bufnr = buffer, lnum = math.min(row + 1, last_line), col = column + 1, text = summaries[id] })
    end
  end
  return items
end

return M
