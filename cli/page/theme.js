// Light or dark: as the system is, until the reader chooses. Paper is always light.
import {byId} from './dom.js';

let wantsDark = false;
let printing = false;

export function isPrinting() {
    return printing;
}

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
    wantsDark = isDark;
    document.documentElement.dataset.theme = isDark && !printing ? 'dark' : 'light';
    byId('theme').textContent = isDark ? 'Light' : 'Dark';
    document.dispatchEvent(new Event('theme'));
}

export function startTheme() {
    const system = matchMedia('(prefers-color-scheme: dark)');
    const button = byId('theme');
    let wasDark = system.matches;

    // A browser may say that the system is light while it prints, and dark again afterwards.
    system.addEventListener('change', () => {
        if (!printing && system.matches !== wasDark)
            setTheme(wasDark = system.matches);
    });
    for (const name of ['beforeprint', 'afterprint']) {
        addEventListener(name, () => {
            printing = name === 'beforeprint';
            setTheme(wantsDark);
        });
    }
    button.addEventListener('click', () => setTheme(!wantsDark));
    button.hidden = false;
    setTheme(system.matches);
}
