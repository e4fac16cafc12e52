# Installs the real Claude Code and Codex. The tests run them in scratch home folders, with no account.
npm install --silent --no-audit --no-fund --prefix .tools/clients @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
