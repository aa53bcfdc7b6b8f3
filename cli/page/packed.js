// A page that carries its data, as template.c packs it.
import {PLACE, arrive, follow, link, slug, startAddress} from './address.js';
import {byId, make} from './dom.js';
import {refillTables} from './table.js';
import {onThemeChange, startTheme} from './theme.js';

function unpack() {
    const text = atob(byId('data').textContent || '');
    const packed = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = /** @type {ReadableStream<Uint8Array>} */ (new Response(packed).body);

    return new Response(stream.pipeThrough(new DecompressionStream('deflate'))).json();
}

/**
 * The page's body gets data-state "ready" or "failed".
 * @template Data
 * @param {(data: Data) => void} draw
 */
export async function showPacked(draw) {
    startTheme();
    startAddress();
    try {
        draw(await unpack());
        document.body.dataset.state = 'ready';
    } catch (error) {
        byId('plain').append(make('p', 'alarm', `The charts and tables can't be shown: ${error}`));
        document.body.dataset.state = 'failed';
        throw error;
    }
}

/** @param {string} title @param {import('./dom.js').Child[]} children */
function section(title, ...children) {
    return make('section', {id: slug(title), 'aria-label': title, tabindex: '-1'}, ...children);
}

/** What the browser scrolls to must clear the bar of links, whose lines depend on the width. */
function clearTheBar() {
    const links = /** @type {HTMLElement} */ (document.querySelector('nav'));
    const measure = () => {
        const covered = getComputedStyle(links).position === 'sticky' ? links.offsetHeight : 0;

        document.documentElement.style.scrollPaddingTop = `${covered + 8}px`;
    };

    new ResizeObserver(measure).observe(links);
    measure();

    // To Firefox, what lies under a sticky bar is in view already.
    document.addEventListener('focusin', ({target}) => {
        if (target instanceof HTMLElement && target.tabIndex >= 0 && !links.contains(target) &&
            target.matches(':focus-visible'))
            target.scrollIntoView({block: 'nearest', inline: 'nearest'});
    });
}

/**
 * A section with nothing in it is left out, and the first has no heading.
 * @param {HTMLElement} header
 * @param {[string, import('./dom.js').Child[]][]} sections
 * @param {string} maker
 * @param {[string, HTMLElement][]} pages each is shown alone, while it is the address's place
 */
export function showSections(header, sections, maker, pages = []) {
    const shown = sections.filter(([, children]) => children.some(Boolean));
    const together = make('div', '', ...shown.map(([title, children], index) =>
        section(title, index > 0 && make('h2', '', title), ...children)));
    const apart = pages.map(([title, contents]) => section(title, contents));
    const credit = typeof Chart === 'undefined' ? '' : ' Charts by Chart.js.';

    apart.forEach(page => page.classList.add('apart'));
    byId('links').append(...shown.map(([title]) => link(slug(title), {}, title)));
    byId('plain').replaceWith(header, together, ...apart,
                              make('footer', 'note', `Made by ${maker}.${credit}`));

    follow(PLACE, place => {
        const wasHidden = together.hidden;

        apart.forEach(page => { page.hidden = page.id !== place; });
        together.hidden = apart.some(page => !page.hidden);
        if (wasHidden && !together.hidden)
            refillTables();
    });
    onThemeChange(refillTables);
    clearTheBar();
    arrive();
}
