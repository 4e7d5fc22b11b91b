-- The options in force. `setup` lays the user's over these.
return { cmd = { "hostlib", "lsp" }, revision = "HEAD", delay_ms = 100, keys = true, enabled = true }
