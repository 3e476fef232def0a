// Evaluated in a world of its own in each frame, where the page's scripts cannot change what it sees.
(() => {
  const ROLES = `button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
    searchbox slider spinbutton switch tab textbox treeitem`.split(/\s+/);
  const FRAME = "iframe, frame";
  const CONTROL = [
    "a[href], button, input, select, textarea, summary, [onclick], [tabindex]:not([tabindex^='-'])",
    "[contenteditable]:not([contenteditable=false]), audio[controls], video[controls]",
    ...ROLES.map(role => `[role=${role}]`),
  ].join();

  const cut = (text, length) => String(text ?? "").slice(0, length).toWellFormed();
  const oneLine = text => (text ?? "").replace(/\s+/g, " ").trim();
  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
  const isShown = element => element.checkVisibility({ visibilityProperty: true });

  function* elementsIn(root) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
    }
  }

  function* lineageAt(x, y) {
    let element = document.elementFromPoint(x, y);
    for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
    for (; element; element = parentOf(element)) yield element;
  }

  // The part that is in view and not covered. A styled checkbox is often hidden, and clicked by its label.
  function reachableBox(control) {
    for (const element of [control, ...(control.labels ?? [])]) {
      for (const box of element.getClientRects()) {
        const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
        const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
        if (width < 2 || height < 2) continue;
        if ([...lineageAt(left + width / 2, top + height / 2)].includes(element)) return [left, top, width, height];
      }
    }
    return null;
  }

  function contentBox(frame) {
    const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
    const left = box.left + frame.clientLeft + parseFloat(style.paddingLeft);
    const top = box.top + frame.clientTop + parseFloat(style.paddingTop);
    return [left, top, frame.clientWidth, frame.clientHeight];
  }

  function valueOf(element) {
    if (element.type === "password" || /password/.test(element.autocomplete ?? "")) return null;
    if (element.matches("select")) return [...element.selectedOptions].map(option => option.label).join(", ");
    if (element.matches("[type=checkbox], [type=radio], [type=submit], [type=button], [type=reset]")) return null;
    if (element.matches("input, textarea")) return element.value;
    return element.isContentEditable ? element.innerText : element.ariaValueText ?? element.ariaValueNow;
  }

  // What tells a control from its namesakes: the text of the smallest thing around it that has any more.
  function surroundings(element) {
    const own = oneLine(element.innerText);
    for (let up = parentOf(element), steps = 0; up && steps < 5; up = parentOf(up), steps++) {
      const more = oneLine(oneLine(up.innerText).replace(own, ""));
      if (more) return more;
    }
    return "";
  }

  // Fields that have nothing else of their own are known by their order, for as long as their number stays.
  function orderOf(element) {
    const BARE = ":is(input, textarea, select):not([id], [name])";
    if (!element.matches(BARE)) return "";
    let around = element.parentElement;
    while (around?.parentElement && !around.innerText?.trim()) around = around.parentElement;
    const like = likeness(element), bare = [...(around?.querySelectorAll(BARE) ?? [])];
    const twins = bare.length > 100 ? [] : bare.filter(each => likeness(each) === like && isShown(each));
    return twins.length > 1 && twins.includes(element) ? `${twins.indexOf(element) + 1} of ${twins.length}` : "";
  }

  function describe(element) {
    const isFrame = element.matches(FRAME), value = isFrame ? null : valueOf(element);
    const { x, y, width, height } = element.getBoundingClientRect();
    return {
      box: isFrame ? contentBox(element) : reachableBox(element) ?? [x, y, width, height],
      is_frame: isFrame,
      is_password: element.type === "password",
      text: cut(element.innerText, 200),
      value: value === null ? null : cut(value, 200),
      near: isFrame ? "" : cut(surroundings(element), 60),
      url: /^https?:/.test(element.href) ? cut(element.href, 201) : "",
      options: element.matches("select") ? [...element.options].slice(0, 31).map(each => cut(each.label, 60)) : [],
      handle: cut(element.getAttribute("id") || element.getAttribute("name") || orderOf(element), 60),
    };
  }

  // innerText leaves out shadow trees, glues neighbouring links together, and breaks a table's row at a form.
  const touchesLink = element => [element.previousSibling, element.nextSibling].some(each => each?.matches?.("a"));
  const isActionRow = element => element.matches("tr:has(form, button):not(:has(table))");
  const isMisread = element =>
    element.shadowRoot || element.matches("slot") || isActionRow(element) || isSetApart(element);
  const isSetApart = element =>
    element.matches("a") && (touchesLink(element) || parseFloat(getComputedStyle(element).marginLeft) > 0);

  // So the elements that lead to those are walked by hand.
  function text() {
    const wordsOf = node => {
      const parent = parentOf(node), { visibility, whiteSpace } = getComputedStyle(parent);
      if (visibility !== "visible" || parent.matches("details:not([open]), table, thead, tbody, tfoot")) return "";
      return whiteSpace.startsWith("pre") ? node.data : node.data.replace(/\s+/g, " ");
    };
    const walked = new Set();
    for (const element of elementsIn(document)) {
      if (!isMisread(element)) continue;
      for (let up = element; up && !walked.has(up); up = parentOf(up)) walked.add(up);
    }
    const textOf = node => {
      if (node.nodeType === Node.TEXT_NODE) return wordsOf(node);
      if (node.nodeType !== Node.ELEMENT_NODE) return "";
      const { display } = getComputedStyle(node);
      if (node.matches("br")) return "\n";
      if (display !== "contents" && !node.checkVisibility()) return "";
      const children = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
      if (node.matches("tr:not(:has(table))")) return `${[...node.cells].map(cell => oneLine(textOf(cell))).join("\t")}\n`;
      const inner = walked.has(node) ? [...children].map(textOf).join("") : node.innerText ?? node.textContent;
      if (isSetApart(node)) return /^inline/.test(display) ? ` ${inner} ` : `\n${inner}\n`;
      return /^(inline|contents)/.test(display) ? inner : `\n${inner}\n`;
    };
    const root = document.body ?? document.documentElement;
    return cut(root && textOf(root).replace(/\n\s*\n/g, "\n\n").trim(), 2_000_000);
  }

  function view() {
    // The page sits at the bottom of its window, inside a border if the window is not maximised.
    const zoom = devicePixelRatio, spare = (outerWidth - innerWidth * zoom) / 2;
    const border = spare >= 2 && spare < 40 ? spare : 0;
    return {
      title: cut(document.title, 300),
      url: cut(location.href, 2000),
      is_pdf: document.contentType === "application/pdf",
      is_visible: document.visibilityState === "visible",
      has_focus: document.hasFocus(),
      zoom,
      box: [screenX + border, screenY + outerHeight - border - innerHeight * zoom, innerWidth * zoom, innerHeight * zoom],
    };
  }

  const shown = selector => [...elementsIn(document)].filter(each => each.matches(selector) && isShown(each));
  const isOutOfView = element => {
    const box = element.getBoundingClientRect();
    return box.bottom < 0 || box.top > innerHeight || box.right < 0 || box.left > innerWidth;
  };
  const pick = elements => (globalThis.picked = elements).map(describe);

  // The page has no focus while the address bar or another window has the keyboard.
  function focused() {
    let element = document.hasFocus() ? document.activeElement : null;
    while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element;
  }

  const BOX = "input[type=checkbox], input[type=radio], [aria-checked]";
  const kindOf = element =>
    element.matches("select") ? "list" : element.matches(BOX) ? "box" : element.matches(":read-write") ? "text" : "";

  function holds(element) {
    if (kindOf(element) === "box") return (element.checked ?? element.ariaChecked === "true") ? "yes" : "no";
    const value = kindOf(element) ? valueOf(element) : null;
    return value === null ? null : cut(value, 10_000);
  }

  // A guess at the name, since the accessibility tree gives them only one at a time.
  function likeness(element) {
    const labels = [...(element.labels ?? []), ...(element.ariaLabelledByElements ?? [])];
    const own = kindOf(element) && !element.ariaChecked ? "" : element.textContent.trim() || element.value;
    const named = element.ariaLabel || labels.map(each => each.textContent).join(" ") || own;
    const sort = element.role || (element.matches("button, [type=submit], [type=button]") ? "button" : kindOf(element));
    return `${sort} ${oneLine(String(named || element.placeholder || element.title || ""))}`;
  }

  function namesakes(element) {
    const like = likeness(element), others = [...element.getRootNode().querySelectorAll(CONTROL)].slice(0, 2000);
    return others.filter(each => each !== element && likeness(each) === like && isShown(each)).length;
  }

  function keepPicked(slot) {
    const [element] = picked;
    (globalThis.kept ??= [])[slot % 256] = { slot, element: new WeakRef(element) };
    return { kind: kindOf(element), holds: holds(element), namesakes: namesakes(element) };
  }

  function holdsOf(slot) {
    const entry = globalThis.kept?.[slot % 256], element = entry?.slot === slot && entry.element.deref();
    return element?.isConnected ? [holds(element)] : [];
  }

  // It is read around each input, so a long page is read the quick way.
  function glance() {
    const isLong = document.getElementsByTagName("*").length > 1000;
    const has_frames = !isLong && [...document.querySelectorAll(FRAME)].some(isShown);
    return { view: view(), has_frames, text: has_frames ? "" : cut(isLong ? document.body?.innerText : text(), 200_000) };
  }

  // Input that has reached the page is dealt with before its next frame.
  const caughtUp = () => new Promise(done => (requestAnimationFrame(done), setTimeout(done, 100)));
  // The popup of a list is a window of its own, over the page.
  const openList = () => (CSS.supports("selector(:open)") && focused()?.matches("select:open") ? focused() : null);

  return {
    text,
    view,
    glance,
    keepPicked,
    holdsOf,
    viewOnceCaughtUp: () => caughtUp().then(view),
    pickFocused: () => pick([focused()].filter(each => each?.matches(`${CONTROL}, ${FRAME}, :read-write`))),
    extend(more) {
      const parts = { CONTROL, cut, oneLine, elementsIn, lineageAt, contentBox, surroundings, orderOf, focused, pick };
      globalThis.extension ??= more(parts, this);
      return globalThis.extension;
    },
    painted: () => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true)))),
    countOutOfView: () => shown(CONTROL).filter(isOutOfView).length,
    pickFrames: () => pick(shown(FRAME).filter(frame => frame.clientWidth > 1 && frame.clientHeight > 1)),
    pickFocusedFrame: () => pick(focused()?.matches(FRAME) ? [focused()] : []),
    originOfFocusedField: () => (focused()?.matches(":read-write") ? origin : ""),
    pickControls: () =>
      pick([...elementsIn(document)].filter(each => each.matches(`${CONTROL}, ${FRAME}`) && reachableBox(each))),
    pickAt(x, y) {
      const hit = openList() ?? [...lineageAt(x, y)].find(each => each.control || each.matches(`${CONTROL}, ${FRAME}`));
      return pick(hit ? [hit.control ?? hit] : []);
    },
  };
})()
