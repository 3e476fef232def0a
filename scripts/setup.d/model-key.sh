# shellcheck shell=bash
# Asks for the model key at a terminal, and keeps it in .env.

ensure_model_key() {
  at_terminal && [[ -n $(.venv/bin/python -P scripts/setup.d/needs.py --model-key) ]] || return 0
  local key
  while true; do
    read -rsp "Anthropic API key (hidden; Enter skips): " key || true
    echo
    if [[ -z $key ]]; then
      echo "Skipped. Enter one in the page, or put ANTHROPIC_API_KEY in .env; \`make demo\` needs none."
      echo "For Ollama, OpenAI and other servers, see docs/models.md."
      return
    fi
    [[ ! $key =~ ^[A-Za-z0-9._=+/:-]+$ ]] || break
    echo "That is not a key: it has spaces, quotes or other signs in it. Paste the key alone."
  done
  save_model_key "$key"
}

save_model_key() {
  (umask 077 && touch .env)
  chmod 600 .env
  # Text appended to a file that PowerShell wrote would be read as UTF-16 too.
  if LC_ALL=C grep -qaP '\A(\xff\xfe|\xfe\xff)' .env; then
    local text
    text=$(iconv -f UTF-16 -t UTF-8 .env)
    printf '%s\n' "$text" >.env
  fi
  [[ -z $(tail -c 1 .env) ]] || echo >>.env
  printf 'ANTHROPIC_API_KEY=%s\n' "$1" >>.env # The last line for a name wins.
  echo "Saved in $PWD/.env."
}
