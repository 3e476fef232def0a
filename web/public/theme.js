// Runs before the first paint, so that a chosen theme shows no flash of the other. See useTheme.ts.
try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("deskhand.theme")) ?? "system";
} catch {
  // Without storage, the system's theme holds.
}
