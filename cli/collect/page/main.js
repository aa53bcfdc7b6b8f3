// Asks the collector for the row that the address names, again and again. All rates are the
// collector's. The page's body gets data-state "ready" or "failed".
import {byId} from '../../page/dom.js';
import {LiveScreen} from './screen.js';
import {startTheme} from '../../page/theme.js';

const PAUSE_MS = 1000;
const PATIENCE_MS = 30000;

/** @type {LiveScreen | undefined} */
let shown;
/** @type {Amount} */
let sortedAmount = 'metadata';
let isPaused = false;
let latestRequest = 0;
let timer = 0;

/** @returns {Promise<Rates>} */
async function fetchRates() {
    // Without the address's user and password, which fetch refuses. The browser sends them itself.
    const address = new URL('rates', location.origin + location.pathname);
    const request = new AbortController();

    address.searchParams.set('row', /^#(\d+)$/.exec(location.hash)?.[1] || '0');
    address.searchParams.set('sort', sortedAmount);
    setTimeout(() => request.abort(), PATIENCE_MS);

    const answer = await fetch(address.href, {signal: request.signal}).catch(() => {
        throw new Error("The collector can't be reached. The page keeps trying.");
    });

    if (answer.status === 410)
        throw new Error('The collector no longer lists this.');
    if (!answer.ok)
        throw new Error(`The collector answers with HTTP status ${answer.status}.`);
    return answer.json();
}

/** @param {Rates | Error} result */
function showResult(result) {
    const hasFailed = result instanceof Error;

    byId('trouble').hidden = !hasFailed;
    byId('trouble').textContent = hasFailed ? result.message : '';
    byId('screen').classList.toggle('stale', hasFailed);
    if (!hasFailed) {
        if (shown?.key !== result.row.key)
            shown = new LiveScreen(result, amount => {
                sortedAmount = amount;
                update();
            });
        shown.show(result);
    }
    document.body.dataset.state = hasFailed ? 'failed' : 'ready';
}

function planTick() {
    timer = setTimeout(tick, PAUSE_MS);
}

/** The answer to a request that a later one has overtaken is dropped. */
async function update() {
    const request = ++latestRequest;

    clearTimeout(timer);

    const result = await fetchRates().catch(error => error);

    if (request !== latestRequest)
        return;

    planTick();
    showResult(result);
}

/** A page that nobody sees costs the collector nothing. Rows stay put under a pressed button. */
function tick() {
    if (isPaused || document.hidden || byId('screen').matches(':active'))
        planTick();
    else
        update();
}

function startPause() {
    const button = byId('pause');

    button.hidden = false;
    button.addEventListener('click', () => {
        isPaused = !isPaused;
        button.textContent = isPaused ? 'Resume' : 'Pause';
    });
}

startTheme();
startPause();
addEventListener('hashchange', update);
update();
