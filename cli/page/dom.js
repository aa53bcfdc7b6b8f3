// Builds elements. Strings become text nodes; the security policy refuses all parsing of HTML.
import {clamp} from './format.js';

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string>} attributes a string is the class
 * @param {Child[]} children
 */
export function make(tag, attributes, ...children) {
    const element = document.createElement(tag);

    if (typeof attributes !== 'string')
        Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    else if (attributes)
        element.className = attributes;

    for (const child of children)
        if (child)
            element.append(child);
    return element;
}

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} text */
export function note(text) {
    return make('p', 'note', text);
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
    return make('div', 'card', title && make('h3', '', title), ...children);
}

/** @param {string} title @param {string} remark which follows it in small print */
export function remarkedTitle(title, remark) {
    return make('h3', '', `${title} `, make('span', 'note', remark));
}

/** @param {string} title @param {Child[]} children */
export function panel(title, ...children) {
    return make('div', '', make('h4', '', title), ...children);
}

/** @param {Child} label @param {() => void} action */
export function linkButton(label, action) {
    const button = make('button', {type: 'button', class: 'link'}, label);

    button.addEventListener('click', action);
    return button;
}

/** @param {[string, Child][]} pairs those without a value are left out */
export function facts(pairs) {
    return make('dl', 'facts', ...pairs.filter(pair => pair[1]).flatMap(
        ([name, value]) => [make('dt', '', name), make('dd', '', value)]));
}

/** @param {[string, Child][]} pairs */
export function tiles(pairs) {
    return make('dl', 'tiles', ...pairs.filter(pair => pair[1]).map(
        ([name, value]) => make('div', '', make('dt', '', name), make('dd', '', value))));
}

/** @param {[number, string][]} parts each a share of the width, and a colour's name or '' */
export function bar(parts, title = '') {
    return make('div', {class: 'bar', title}, ...parts.map(([share, name]) => {
        const part = make('span', '');

        part.style.width = `${100 * clamp(share, 0, 1) || 0}%`;
        part.style.minWidth = name && share > 0 ? '1px' : '';
        part.style.background = name && `var(--${name})`;
        return part;
    }));
}

/** @param {[string, string][]} keys each a label and a colour's name */
export function legend(keys) {
    return make('span', 'note', ...keys.map(([label, name]) => {
        const key = make('span', 'key');

        key.style.background = `var(--${name})`;
        return make('span', 'keyed', key, label);
    }));
}
