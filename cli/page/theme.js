// Light or dark: as the system is, until the reader chooses.
import {byId} from './dom.js';

/** @param {string} name one of page.css's variables */
export function colour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** @param {() => void} redraw */
export function onThemeChange(redraw) {
    document.addEventListener('theme', redraw);
}

/** @param {boolean} isDark */
function setTheme(isDark) {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    byId('theme').textContent = isDark ? 'Light' : 'Dark';
    document.dispatchEvent(new Event('theme'));
}

export function startTheme() {
    const system = matchMedia('(prefers-color-scheme: dark)');
    const button = byId('theme');

    system.addEventListener('change', () => setTheme(system.matches));
    button.addEventListener('click',
                            () => setTheme(document.documentElement.dataset.theme !== 'dark'));
    button.hidden = false;
    setTheme(system.matches);
}
