// Builds and updates the page. Strings only ever become text nodes, so no name can be markup.

const svgTags = new Set(['svg', 'path', 'line']);

/** `element('td.number', {title}, ...children)`. The attributes may be left out. */
export function element(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const made = svgTags.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag)
                                : document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') {
      made.style.cssText = value; // The content security policy refuses it as an attribute.
    } else {
      made.setAttribute(name, value);
    }
  }
  made.append(...rest.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

/** Changes only what differs, which keeps scrolling, selections and transitions going. */
export function update(parent, children) {
  children.forEach((fresh, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(fresh);
    } else if (old.nodeName !== fresh.nodeName) {
      old.replaceWith(fresh);
    } else if (old.nodeType !== Node.TEXT_NODE) {
      copyAttributes(fresh, old);
      update(old, [...fresh.childNodes]);
    } else if (old.data !== fresh.data) {
      old.data = fresh.data;
    }
  });
  while (parent.childNodes.length > children.length) {
    parent.lastChild.remove();
  }
}

function copyAttributes(from, to) {
  for (const name of new Set([...from.getAttributeNames(), ...to.getAttributeNames()])) {
    if (!from.hasAttribute(name)) {
      to.removeAttribute(name);
    } else if (name === 'style') {
      to.style.cssText = from.style.cssText;
    } else if (to.getAttribute(name) !== from.getAttribute(name)) {
      to.setAttribute(name, from.getAttribute(name));
    }
  }
}

const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

/** Protobuf's JSON has 64-bit integers as strings. */
export const brief = (number) => compact.format(number < 100 ? Math.round(number * 10) / 10 : number);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const plural = (count, noun) => `${brief(count)} ${noun}${Number(count) === 1 ? '' : 's'}`;

export function length(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min']].find(([each]) => seconds >= 2 * each)
      ?? [1, 's'];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

export const bar = (share) =>
  element('span.bar', element('span', {style: `width: ${percent(Math.min(share, 1))}`}));

export const nothing = (text) => [element('p.nothing', text)];
