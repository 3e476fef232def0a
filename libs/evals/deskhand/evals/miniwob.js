// Starts one seeded episode with no timer, and reports its raw reward without showing it.
addEventListener("load", () => {
  const tell = (fields) => {
    const request = new XMLHttpRequest();
    request.open("POST", "../episode", false); // Synchronous: it is recorded before the screen changes.
    request.send(new URLSearchParams(fields));
  };

  const endEpisode = core.endEpisode;
  core.endEpisode = (...reasons) => {
    endEpisode(...reasons);
    if (!WOB_DONE_GLOBAL) return;
    tell({ reward: WOB_RAW_REWARD_GLOBAL });
    core.cover_div.onclick = null;
    core.cover_div.textContent = "The episode is over.";
    core.cover_div.style.fontSize = "14px";
  };
  core.updateDisplay = () => {};

  Math.seedrandom(SEED);
  core.startEpisodeReal();
  clearTimeout(core.EP_TIMER); // It stays set, or the page would give no reward.
  core.clearTimer();
  core.hideDisplay();

  const asked = core.getUtterance();
  tell({ instruction: asked.utterance ?? asked });
});
