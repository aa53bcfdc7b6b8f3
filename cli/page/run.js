// What a page says first of a run: its verdict, its totals, how it ended, and its findings.
import {bar, make, note, remarkedTitle, tiles} from './dom.js';
import {bytes, count, percent, seconds} from './format.js';

/** @param {Summary} summary */
export function programName({command}) {
    return command.split(' ')[0].replace(/.*\/(?=.)/, '') || 'Unnamed program';
}

/** @param {{file: string, line: number}} site */
export function sitePlace({file, line}) {
    return line ? `${file}:${line}` : file;
}

/** @param {{function: string, file: string, line: number}} site */
export function siteWords(site) {
    return sitePlace(site) ? `${site.function} (${sitePlace(site)})` : site.function;
}

/** @param {Summary} summary */
export function runTiles({run_time, io_time, stall_time, waits, total, processes, ranks}) {
    const withShare = (/** @type {number} */ time) => make('span', '', seconds(time),
        run_time > 0 && make('span', 'note', ` ${percent(time / run_time)}`));

    return tiles([['Run time', run_time ? seconds(run_time) : 'unknown'],
                  ['Stalled on I/O', waits && withShare(stall_time)],
                  ['Time in I/O', withShare(io_time)],
                  ['Read', bytes(total.bytes_read)],
                  ['Written', bytes(total.bytes_written)],
                  ['Files', count(total.files)],
                  [processes.total ? 'Processes' : 'Ranks', count(processes.total || ranks)]]);
}

/**
 * The processes that did not end in order.
 * @param {Summary} summary
 */
export function endingLines({endings: {killed, failed, unseen}}) {
    const others = [failed, unseen].filter(Boolean).join(' ');

    return [killed && make('p', 'alarm ending', killed), others && note(others)];
}

/**
 * @typedef {object} FindingLinks
 * @property {(path: string, label: HTMLElement) => HTMLElement} toPath
 * @property {(finding: Finding) => import('./dom.js').Child} toSites
 */

/**
 * The first, and those that have a hundredth of the finding's seconds.
 * @template {{seconds: number}} Part
 * @param {Part[]} parts @param {Finding} finding
 */
function mainParts(parts, finding) {
    return parts.filter((part, index) => index === 0 || part.seconds >= finding.seconds / 100);
}

/** @param {Finding} finding @param {Summary} summary @param {FindingLinks} [links] */
export function findingCard(finding, {run_time}, links) {
    const share = run_time ? finding.seconds / run_time : 0;
    const sites = mainParts(finding.sites, finding).slice(0, 3).map(site => make('p', 'site',
        make('span', 'note', `${seconds(site.seconds)} at `), make('code', '', siteWords(site))));
    const places = mainParts(finding.places, finding).map(place => {
        const path = make('code', '', place.path);

        return make('li', '', make('span', 'note', seconds(place.seconds)),
                    links ? links.toPath(place.path, path) : path);
    });

    return make('article', 'card finding',
                make('div', '', finding.is_upper_bound && note('up to'),
                     make('div', 'cost', seconds(finding.seconds)),
                     share > 0 && bar([[share, 'alarm']]),
                     share > 0 && note(`${percent(share)} of the run`)),
                make('div', '', remarkedTitle(finding.message, finding.rule),
                     make('p', '', finding.evidence), ...sites, links?.toSites(finding),
                     make('p', 'advice', make('strong', '', 'Try: '), finding.advice)),
                places.length > 0 && make('ul', '', ...places));
}
