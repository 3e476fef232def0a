# shellcheck shell=bash
# .venv, with the pinned packages and this checkout in it.

ensure_venv() {
  local pins=$1 stamp=.venv/.installed-$1 wanted
  # A virtual environment holds absolute paths, so a moved checkout needs a new one.
  if ! .venv/bin/python -c 'import pip' 2>/dev/null ||
    [[ -f .venv/.home && $(<.venv/.home) != "$(pwd -P)" ]]; then
    create_venv
  fi
  wanted=$(cat pyproject.toml "$pins" | cksum)
  if [[ ! -x .venv/bin/deskhand || ! -f $stamp || $(<"$stamp") != "$wanted" ]]; then
    install_pins "$pins"
    pwd -P >.venv/.home
    echo "$wanted" >"$stamp"
  fi
  # Without bytecode each of the seven services compiles the same files at every start.
  .venv/bin/python -m compileall -qq libs services || true
}

create_venv() {
  local python
  python=$(find_python) ||
    fail "deskhand needs Python 3.11 or later. Install it (\`sudo apt-get install python3\` on Debian 12 or" \
      "Ubuntu 24.04), or name one: make setup PYTHON=/path/to/python3"
  if ! "$python" -c 'import ensurepip, venv' 2>/dev/null; then
    plan_apt_install "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    run_root_commands
  fi
  echo "Creating .venv with $python."
  "$python" -m venv --clear .venv || fail "Cannot create .venv. Check that you can write to $PWD."
}

find_python() {
  # The system's comes first: one inside a home folder is out of other accounts' reach.
  local python candidates=(/usr/bin/python3 python3 python3.{14,13,12,11})
  [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
  for python in "${candidates[@]}"; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      command -v "$python"
      return
    fi
  done
  return 1
}

install_pins() {
  echo "Installing Python packages from $1."
  # The pins are whole. pynput's evdev is left out: it needs a compiler, for a back end that is never used.
  grep -v '^evdev==' "$1" >.venv/.pins
  local -x DESKHAND_SKIP_PAGE=1
  local wanted=(--no-deps --requirement .venv/.pins --editable .)
  install_with_uv "${wanted[@]}" || pip_install "${wanted[@]}" ||
    fail "pip could not install $1; its reason is above. Check the network, then try again."
  # pip would use one core, and spend much of it on what deskhand never imports.
  .venv/bin/python -m compileall -qq -j 0 -x '/(faker|gymnasium|mypyc|selenium|tests)/' .venv/lib || true
}

pip_install() { .venv/bin/python -m pip install --quiet --disable-pip-version-check --no-compile "$@"; }

# Where the pins hold uv anyway. It is several times quicker, but knows nothing of pip's mirrors.
install_with_uv() {
  local uv
  uv=$(grep -o '^uv==[^ ;]*' .venv/.pins) && pip_install --no-deps "$uv" &&
    .venv/bin/uv pip install --quiet --python .venv/bin/python "$@"
}
