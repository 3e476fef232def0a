# shellcheck shell=bash
# The desktop's programs, a browser, and leave to make sandboxes. Postgres and NATS are never
# installed as packages, since those would start system services: deskhand fetches its own.

CHROME_DEB=https://dl.google.com/linux/direct/google-chrome-stable_current_amd64.deb
OS_RELEASE=/etc/os-release
APPARMOR_DIR=/etc/apparmor.d
APPARMOR_FS=/sys/kernel/security/apparmor
USERNS_SWITCH=/proc/sys/kernel/apparmor_restrict_unprivileged_userns

ensure_system() {
  local needs
  needs=$(.venv/bin/python -P scripts/setup.d/needs.py) || exit 2
  # shellcheck disable=SC2086  # One need a word.
  plan_packages $needs
  plan_apparmor
  run_root_commands
  if [[ -n ${chrome_folder:-} ]]; then
    rm -r "$chrome_folder"
  fi
  if [[ $needs == *@servers* ]]; then
    .venv/bin/python -P scripts/setup.d/needs.py --fetch-servers || exit 2
  fi
}

ensure_test_programs() {
  local packages=()
  PATH=$PATH:/usr/sbin have ip || packages+=(iproute2)
  have openssl || packages+=(openssl)
  have ps || packages+=(procps)
  if [[ $1 == requirements-bench.txt ]]; then # The baseline that the benchmarks compare with.
    have xdotool || packages+=(xdotool)
    have scrot || packages+=(scrot)
  fi
  plan_packages "${packages[@]}"
  run_root_commands
}

plan_packages() {
  local need packages=() lists=false
  for need; do
    case $need in
      @browser) plan_browser ;;
      @apt-lists) lists=true ;;
      @servers) ;;
      *) packages+=("$need") ;;
    esac
  done
  if ((${#packages[@]})) || $lists; then
    plan_apt_install "${packages[@]}"
  fi
}

# Adds to the caller's `packages`.
plan_browser() {
  if ! is_ubuntu; then
    packages+=(chromium)
  elif [[ $(uname -m) == x86_64 ]] && download_chrome; then
    packages+=("$chrome_folder/google-chrome.deb")
  else
    echo "No browser could be installed: Ubuntu's Chromium is a snap, which cannot run in a sandbox. Tasks that"
    echo "need none will work. Unpack a Chromium build and set DESKHAND_BROWSER: see docs/install.md."
  fi
}

# Linux Mint descends from Ubuntu, but packages a real Chromium.
is_ubuntu() { grep -qsE '^ID(_LIKE)?=.*ubuntu' "$OS_RELEASE" && ! grep -qs '^ID=linuxmint' "$OS_RELEASE"; }

download_chrome() {
  echo "Ubuntu's Chromium is a snap, which cannot run in a sandbox. Downloading Google Chrome instead."
  local folder
  folder=$(mktemp -d)
  if .venv/bin/python -P scripts/setup.d/needs.py --download "$CHROME_DEB" "$folder/google-chrome.deb"; then
    chmod -R a+rX "$folder" # apt reads it as its own unprivileged user.
    chrome_folder=$folder
  else
    rm -r "$folder"
    return 1
  fi
}

plan_apparmor() {
  if apparmor_blocks_bubblewrap; then
    plan_as_root install -m 644 "$PWD/scripts/setup.d/bwrap.apparmor" "$APPARMOR_DIR/deskhand-bwrap"
    plan_as_root apparmor_parser --replace "$APPARMOR_DIR/deskhand-bwrap"
  fi
}

apparmor_blocks_bubblewrap() {
  # A container sees its host's switch, but cannot load a profile.
  grep -qsx 1 "$USERNS_SWITCH" && [[ -d $APPARMOR_FS ]] || return 1
  # Later Ubuntu releases ship a profile of their own, and two for one program would conflict.
  [[ ! -e $APPARMOR_DIR/bwrap-userns-restrict ]] || return 1
  if (($(id -u) == 0)); then # Root's bubblewrap works anyway, but the unprivileged Chromium inside would not.
    ! grep -qs 'bwrap ' "$APPARMOR_FS/profiles"
  else
    ! bwrap --unshare-all --ro-bind / / true 2>/dev/null
  fi
}
