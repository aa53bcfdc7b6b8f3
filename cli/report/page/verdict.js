// The top of the page: which job, why its I/O was slow, and what to try.
import {link} from '../../page/address.js';
import {card, make} from '../../page/dom.js';
import {counted, moment} from '../../page/format.js';
import {endingLines, findingCard, programName, runTiles} from '../../page/run.js';
import {wallTimeBar} from '../../page/wall_time.js';
import {flameLink} from './flame.js';
import {unendedWords} from './job.js';

/** @param {Report} report */
export function pageHeader({summary, log}) {
    const metadata = new Map(log.metadata);
    const epoch = metadata.has('epoch') &&
        `epoch ${metadata.get('epoch')} ${metadata.get('epoch_name') || ''}`;

    return make('header', '',
                make('h1', '', `I/O of ${programName(summary)}`),
                make('code', 'command', summary.command),
                make('p', 'note', [`job ${summary.scheduler_job_id || summary.job_id}`, epoch,
                                   moment(summary.start_time)].filter(Boolean).join(' · ')));
}

/**
 * @param {Report} report @param {number} gaps how many things are missing
 * @param {import('./tree.js').FileTree} tree
 */
export function verdictSection({summary, log}, gaps, tree) {
    const [caveat] = summary.notes;
    const unended = unendedWords(log);
    const links = {toPath: tree.linkToPath.bind(tree), toSites: flameLink};

    return [
        card('', make('p', 'verdict', summary.verdict), ...endingLines(summary),
             unended && make('p', 'alarm ending', unended),
             runTiles(summary), wallTimeBar(summary),
             gaps > 0 && make('p', 'note', caveat && make('span', 'alarm', `Note: ${caveat} `),
                              link('missing', {}, `${counted(gaps, 'note')} on what is missing`))),
        ...summary.findings.map(finding => findingCard(finding, summary, links)),
    ];
}
