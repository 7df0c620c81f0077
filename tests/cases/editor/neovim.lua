-- Drives `heddle lsp` from Neovim's own client, on the program beside this file. Prints what it sees.
local status
local id = vim.lsp.start_client({
  cmd = { os.getenv("HEDDLE"), "lsp" },
  root_dir = vim.fn.getcwd(),
  flags = { debounce_text_changes = 0 },
  handlers = { ["heddle/status"] = function(_, result) status = result end },
})
vim.cmd("edit main.c")
vim.lsp.buf_attach_client(0, id)

local function await_findings(count)
  assert(vim.wait(120000, function()
    return status and status.state == "ready" and status.findings == count and #vim.diagnostic.get(0) == count
  end, 10), "never " .. count .. " findings")
  io.write(count .. " findings\n")
end

local function ask(method, parameters)
  return vim.lsp.buf_request_sync(0, method, parameters, 120000)[id].result
end

local function drive()
  await_findings(1)
  local found = vim.diagnostic.get(0)[1]
  local line = vim.fn.getline(found.lnum + 1)
  io.write("squiggle under " .. line:sub(found.col + 1, found.end_col) .. "\n")

  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  io.write(ask("textDocument/hover", vim.lsp.util.make_position_params()).contents.value .. "\n")

  vim.api.nvim_buf_set_text(0, found.lnum, found.col, found.lnum, found.col + #"hits = 0;", { "ENTER(); hits = 0; LEAVE();" })
  await_findings(0)
  vim.api.nvim_buf_set_lines(0, found.lnum, found.lnum + 1, true, { line })
  await_findings(1)

  local range = vim.lsp.util.make_range_params()
  range.context = { diagnostics = {} }
  vim.lsp.util.apply_workspace_edit(ask("textDocument/codeAction", range)[1].edit, "utf-16")
  await_findings(0)
  io.write(vim.fn.getline(found.lnum + 1) .. "\n")
end

local passed, fault = pcall(drive)
io.write(passed and "" or tostring(fault))
vim.cmd(passed and "qall!" or "cquit!")
