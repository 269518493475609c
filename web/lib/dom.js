// Building and updating elements. Strings only ever become text nodes or attribute values, so
// nothing that a sender wrote can turn into markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | (Leaf | Leaf[])[]} Content */
/** @typedef {Record<string, string | number | boolean | null | undefined | EventListener>} Props */

const HANDLERS = /** @type {const} */ (['onclick', 'oninput', 'onchange', 'onsubmit', 'ontoggle']);

/** @param {Content[]} content */
const nodesOf = (content) =>
  content
    .flat(2)
    .filter((leaf) => leaf || leaf === 0)
    .map((leaf) => (leaf instanceof Node ? leaf : new Text(String(leaf))));

/**
 * @template {Element} T
 * @param {T} element
 * @param {Props} props
 * @param {Content[]} content
 */
function fill(element, props, content) {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === 'function') Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(content));
  return element;
}

/**
 * An HTML element. A string in place of `props` is its class.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Props | string} [props]
 * @param {Content[]} content
 */
export function h(tag, props = {}, ...content) {
  const attributes = typeof props === 'string' ? { class: props } : props;
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Props} props
 * @param {Content[]} content
 */
export function svg(tag, props, ...content) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), props, content);
}

/**
 * Makes `parent` show `content`, touching only what differs, so that focus, selection, scrolling
 * and open folds survive a live update. Elements with a `data-key` are matched by it.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function render(parent, ...content) {
  const wanted = nodesOf(content);
  const keyed = new Map([...parent.children].map((child) => [keyOf(child), child]));
  const unkeyed = [...parent.childNodes].filter((child) => keyOf(child) === null);
  const nodes = wanted.map((fresh) => {
    const old = keyOf(fresh) === null ? unkeyed.shift() : keyed.get(keyOf(fresh));
    return old?.nodeName === fresh.nodeName ? morph(old, fresh) : fresh;
  });
  const kept = new Set(nodes);
  for (const child of [...parent.childNodes]) if (!kept.has(child)) child.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute('data-key') : null);

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (old instanceof Text && fresh instanceof Text) {
    if (fresh.data.startsWith(old.data)) old.appendData(fresh.data.slice(old.length));
    else old.data = fresh.data;
  } else if (old instanceof Element && fresh instanceof Element) {
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === 'open' || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    for (const name of HANDLERS) Reflect.set(old, name, Reflect.get(fresh, name));
    render(old, [...fresh.childNodes]);
  }
  return old;
}

/**
 * The handler of a form that stays on the page.
 * @param {(fields: FormData) => unknown} handle
 * @returns {EventListener}
 */
export const submitted = (handle) => (event) => {
  event.preventDefault();
  handle(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)));
};
