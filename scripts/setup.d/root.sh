# shellcheck shell=bash
# Commands that need root are collected and shown before any of them runs.

root_commands=()

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

at_terminal() { [[ -t 0 && -t 2 ]]; }

plan_as_root() {
  local command
  printf -v command '%q ' "$@"
  root_commands+=("${command% }")
}

plan_apt_install() {
  have apt-get || fail "This system has no apt-get. Install its equivalents of these, then try again: $*"
  plan_as_root apt-get update -qq
  if (($#)); then
    plan_as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  fi
}

run_root_commands() {
  ((${#root_commands[@]})) || return 0
  local command sudo=""
  (($(id -u) == 0)) || sudo="sudo "
  echo "Set-up needs root for this:"
  printf '  %s\n' "${root_commands[@]/#/$sudo}"
  if [[ -n $sudo ]] && ! can_sudo; then
    fail "It cannot use sudo here. Run those commands yourself, then try again."
  fi
  for command in "${root_commands[@]}"; do
    # One broken source fails the update, though the others may have all that we need.
    eval "$sudo$command" 9<&- || [[ $command == "apt-get update"* ]] || fail "This failed: $sudo$command"
  done
  root_commands=()
}

can_sudo() { have sudo && { sudo -n true 2>/dev/null || { at_terminal && sudo -v; }; }; }
