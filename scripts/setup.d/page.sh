# shellcheck shell=bash
# The web page. Commands and the API work without it, so only the tests insist on it.

ensure_page() {
  if [[ $1 != requirements.txt ]]; then
    .venv/bin/python -P scripts/page.py --dev 9<&- || exit 2
  elif [[ -z ${DESKHAND_SKIP_PAGE:-} ]]; then
    .venv/bin/python -P scripts/page.py 9<&- ||
      echo "Going on without a new web page. Run \`make setup\` when that is mended."
  fi
}
