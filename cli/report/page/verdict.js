// The top of the page: which job, why its I/O was slow, and what to try.
import {bar, card, linkButton, make, tiles} from './dom.js';
import {bytes, count, counted, moment, percent, seconds} from './format.js';

/** @param {Report} report */
export function programName({job}) {
    return job.command.split(' ')[0].replace(/.*\/(?=.)/, '') || 'Unnamed program';
}

/** @param {Report} report */
export function pageHeader(report) {
    const {job, log} = report;
    const metadata = new Map(log.metadata);
    const epoch = metadata.has('epoch') &&
        `epoch ${metadata.get('epoch')} ${metadata.get('epoch_name') || ''}`;

    return make('header', '',
                make('h1', '', `I/O of ${programName(report)}`),
                make('code', 'command', job.command),
                make('p', 'note', [`job ${job.spelled_id || job.id}`, epoch, moment(job.start)]
                    .filter(Boolean).join(' · ')));
}

/**
 * @param {Finding} finding @param {Report} report
 * @param {(path: string) => (() => void) | undefined} opener what shows a path, if anything does
 */
function findingCard(finding, report, opener) {
    const share = report.job.seconds ? finding.seconds / report.job.seconds : 0;
    const places = finding.places.map(place => {
        const path = make('code', '', place.path);
        const open = opener(place.path);

        return make('li', '', make('span', 'note', seconds(place.seconds)),
                    open ? linkButton(path, open) : path);
    });

    return make('article', 'card finding',
                make('div', '', make('div', 'cost', seconds(finding.seconds)),
                     share > 0 && bar([[share, 'alarm']]),
                     share > 0 && make('p', 'note', `${percent(share)} of the run`)),
                make('div', '',
                     make('h3', '', `${finding.message} `, make('span', 'note', finding.rule)),
                     make('p', '', finding.evidence),
                     make('p', 'advice', make('strong', '', 'Try: '), finding.advice)),
                places.length > 0 && make('ul', '', ...places));
}

/**
 * @param {Report} report @param {Traffic} total @param {number} gaps how many things are missing
 * @param {(path: string) => (() => void) | undefined} opener
 */
export function verdictSection(report, total, gaps, opener) {
    const {job, io_seconds, caveats: [caveat]} = report;
    const share = job.seconds > 0 && make('span', 'note', ` ${percent(io_seconds / job.seconds)}`);

    return [
        card('', make('p', 'verdict', report.verdict),
             tiles([['Run time', job.seconds ? seconds(job.seconds) : 'unknown'],
                    ['Time in I/O', make('span', '', seconds(io_seconds), share)],
                    ['Read', bytes(total.read)],
                    ['Written', bytes(total.written)],
                    ['Files', count(total.files)],
                    [job.processes ? 'Processes' : 'Ranks', count(job.processes || job.ranks)]]),
             gaps > 0 && make('p', 'note', caveat && make('span', 'alarm', `Note: ${caveat} `),
                              make('a', {href: '#missing'},
                                   `${counted(gaps, 'note')} on what is missing`))),
        ...report.findings.map(finding => findingCard(finding, report, opener)),
    ];
}
