// Keeps the view in the address, as #PLACE?KEY=VALUE&…, so that a link, a reload and Back restore
// it. A place is the id of a section. A choice is a key with a text, and '' is its default.
//
// The choice named as a place lasts only while that is shown, and one named KEY-… only while the
// choice KEY stays the same. Until startAddress is called, nothing is kept.
import {make} from './dom.js';

/** @typedef {Record<string, string>} Choices */

/** The key under which the place can be followed. */
export const PLACE = '';

const SCROLL_PAUSE_MS = 150;

/** @type {Map<string, string> | undefined} */
let chosen;
/** @type {Map<string, (value: string) => void>} */
const followers = new Map();
let scrollTimer = 0;

function readAddress() {
    const [, place, query] = /^#?([^?]*)\??(.*)/s.exec(location.hash) || [];
    const choices = new Map([[PLACE, place]]);

    new URLSearchParams(query).forEach((value, key) => key && choices.set(key, value));
    return choices;
}

/** @param {Map<string, string>} choices */
function addressOf(choices) {
    const query = new URLSearchParams([...choices].filter(([key, value]) => key && value));

    return `#${choices.get(PLACE)}${`?${query}`.replace(/%2F/g, '/').replace(/^\?$/, '')}`;
}

/** @param {Choices} changes */
function choicesWith(changes) {
    const before = chosen || new Map();
    const choices = new Map(before);
    const changed = Object.keys(changes).filter(key => changes[key] !== (before.get(key) || ''));
    const ended = changed.map(key => key === PLACE ? before.get(PLACE) : key);

    for (const key of before.keys())
        if (key && ended.some(name => key === name || key.startsWith(`${name}-`)))
            choices.delete(key);
    return new Map([...choices, ...Object.entries(changes)]);
}

/** @param {Map<string, string>} choices */
function adopt(choices) {
    const before = chosen || choices;

    chosen = choices;
    for (const [key, apply] of [...followers])
        if (followers.get(key) === apply && (choices.get(key) || '') !== (before.get(key) || ''))
            apply(choices.get(key) || '');
}

function noteScroll() {
    clearTimeout(scrollTimer);
    history.replaceState({top: scrollY}, '');
}

/** @param {Choices} changes @param {boolean} isStep whether Back undoes it by itself */
function change(changes, isStep) {
    const choices = choicesWith(changes);

    // In a notebook's frame, a bare fragment would be taken as one of the notebook's address.
    const address = new URL(addressOf(choices), location.href).href;

    noteScroll();
    if (isStep && address !== location.href)
        history.pushState(history.state, '', address);
    else
        history.replaceState(history.state, '', address);
    adopt(choices);
}

function scrollToPlace() {
    const section = document.getElementById(chosen?.get(PLACE) || '');

    if (section?.classList.contains('apart'))
        scrollTo(0, 0);
    else
        section?.scrollIntoView();
    section?.focus({preventScroll: true});
}

/** Scrolls to where the reader left this address, or else to its place. */
export function arrive() {
    if (history.state)
        scrollTo(0, history.state.top);
    else
        scrollToPlace();
}

export function startAddress() {
    chosen = readAddress();
    history.scrollRestoration = 'manual';

    addEventListener('scroll', () => {
        clearTimeout(scrollTimer);
        scrollTimer = setTimeout(noteScroll, SCROLL_PAUSE_MS);
    });
    addEventListener('popstate', () => {
        clearTimeout(scrollTimer);
        adopt(readAddress());
        arrive();
    });
}

/**
 * Calls `apply` now, and whenever the choice changes. It takes the place of an earlier follower.
 * @param {string} key @param {(value: string) => void} apply
 */
export function follow(key, apply) {
    if (chosen) {
        followers.set(key, apply);
        apply(chosen.get(key) || '');
    }
}

/**
 * For a control, whose section becomes the place. Nothing scrolls.
 * @param {Element} control @param {Choices} changes
 */
export function choose(control, changes, isStep = true) {
    if (chosen)
        change({...changes, [PLACE]: control.closest('section')?.id || ''}, isStep);
}

/**
 * For a text that is being typed, which is one step of the history, and not one for each letter.
 * @param {HTMLInputElement} input @param {string} key
 */
export function chooseTyped(input, key) {
    choose(input, {[key]: input.value}, !chosen?.get(key) || !input.value);
}

/**
 * It keeps the other choices, unless it is opened in another tab.
 * @param {string} place @param {Choices} changes @param {import('./dom.js').Child} label
 */
export function link(place, changes, label) {
    const target = {...changes, [PLACE]: place};
    const anchor = make('a', {href: addressOf(new Map(Object.entries(target)))}, label);

    anchor.addEventListener('click', event => {
        if (event.ctrlKey || event.metaKey || event.shiftKey)
            return;

        event.preventDefault();
        change(target, true);
        scrollToPlace();
        noteScroll();
    });
    return anchor;
}

/**
 * A menu whose first option is the default, as it is for a value that it lacks.
 * @param {string} key @param {string} label @param {[string, string][]} options values and words
 * @param {(value: string) => void} apply
 */
export function menu(key, label, options, apply) {
    const select = make('select', '', ...options.map(
        ([value, words]) => make('option', {value}, words)));

    select.addEventListener('change', () => choose(select, {[key]: select.value}));
    follow(key, value => {
        select.selectedIndex = Math.max(options.findIndex(option => option[0] === value), 0);
        apply(select.value);
    });
    return make('label', '', `${label} `, select);
}

/**
 * A title as a place or a key.
 * @param {string} title
 */
export function slug(title) {
    return title.toLowerCase().replace(/[^a-z0-9]+/g, '-');
}
