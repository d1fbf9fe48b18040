// Changes a page in place to match a newer copy, so that focus, selection,
// scroll positions and half-typed text survive an update.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.dataset.held || old.isEqualNode(fresh)) return;
  const newValue = old.matches("input") && old.defaultValue !== fresh.defaultValue;
  if (newValue && old.form?.contains(document.activeElement)) return; // It is being filled in.
  copyAttributes(old, fresh);
  if (newValue) old.value = fresh.defaultValue;
  morphChildren(old, fresh);
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

// A node with an id only ever stands for the same thing: a row's button must not come to act on another row.
const identity = (node) => `${node.nodeName}#${node.getAttribute?.("id") ?? ""}`;

function morphChildren(old, fresh) {
  const spare = Map.groupBy(old.childNodes, identity);
  const pairs = [...fresh.childNodes].map((node) => [spare.get(identity(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();

  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    // Moving an element would take its focus away, so the text before it gives way.
    while (kept?.nodeType === Node.ELEMENT_NODE && next !== kept && next?.nodeType === Node.TEXT_NODE) {
      const text = next;
      next = text.nextSibling;
      text.remove();
    }
    if (kept && kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? node, next);
    if (kept) morph(kept, node);
  }
}
