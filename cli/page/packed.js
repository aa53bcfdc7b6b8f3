// A page that carries its data, as cli/report/template.c packs it.
import {byId, make} from './dom.js';
import {startTheme} from './theme.js';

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
    try {
        draw(await unpack());
        document.body.dataset.state = 'ready';
    } catch (error) {
        byId('plain').append(make('p', 'alarm', `The charts and tables can't be shown: ${error}`));
        document.body.dataset.state = 'failed';
        throw error;
    }
}

/**
 * A section with nothing in it is left out, and the first has no heading.
 * @param {HTMLElement} header
 * @param {[string, import('./dom.js').Child[]][]} sections
 * @param {string} maker
 */
export function showSections(header, sections, maker) {
    const shown = sections.filter(([, children]) => children.some(Boolean));

    byId('links').append(...shown.map(
        ([title]) => make('a', {href: `#${title.toLowerCase()}`}, title)));
    byId('plain').replaceWith(
        header,
        ...shown.map(([title, children], index) => make(
            'section', {id: title.toLowerCase(), 'aria-label': title},
            index > 0 && make('h2', '', title), ...children)),
        make('footer', 'note', `Made by ${maker}. Charts by Chart.js.`));
}
