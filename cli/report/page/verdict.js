// The top of the page: which job, why its I/O was slow, and what to try.
import {bar, card, linkButton, make, tiles} from '../../page/dom.js';
import {bytes, count, counted, moment, percent, seconds} from '../../page/format.js';

/** @param {Report} report */
export function programName({summary}) {
    return summary.command.split(' ')[0].replace(/.*\/(?=.)/, '') || 'Unnamed program';
}

/** @param {Report} report */
export function pageHeader(report) {
    const {summary, log} = report;
    const metadata = new Map(log.metadata);
    const epoch = metadata.has('epoch') &&
        `epoch ${metadata.get('epoch')} ${metadata.get('epoch_name') || ''}`;

    return make('header', '',
                make('h1', '', `I/O of ${programName(report)}`),
                make('code', 'command', summary.command),
                make('p', 'note', [`job ${summary.scheduler_job_id || summary.job_id}`, epoch,
                                   moment(summary.start_time)].filter(Boolean).join(' · ')));
}

/** @param {Site} site */
function siteLine(site) {
    const place = site.line ? `${site.file}:${site.line}` : site.file;

    return make('p', 'site', make('span', 'note', `${seconds(site.seconds)} at `),
                make('code', '', `${site.function} (${place})`));
}

/**
 * @param {Finding} finding @param {Report} report
 * @param {(path: string) => (() => void) | undefined} opener what shows a path, if anything does
 */
function findingCard(finding, report, opener) {
    const share = report.summary.run_time ? finding.seconds / report.summary.run_time : 0;
    const places = finding.places.map(place => {
        const path = make('code', '', place.path);
        const open = opener(place.path);

        return make('li', '', make('span', 'note', seconds(place.seconds)),
                    open ? linkButton(path, open) : path);
    });

    return make('article', 'card finding',
                make('div', '', finding.is_upper_bound && make('p', 'note', 'up to'),
                     make('div', 'cost', seconds(finding.seconds)),
                     share > 0 && bar([[share, 'alarm']]),
                     share > 0 && make('p', 'note', `${percent(share)} of the run`)),
                make('div', '',
                     make('h3', '', `${finding.message} `, make('span', 'note', finding.rule)),
                     make('p', '', finding.evidence),
                     ...finding.sites.slice(0, 3).map(siteLine),
                     make('p', 'advice', make('strong', '', 'Try: '), finding.advice)),
                places.length > 0 && make('ul', '', ...places));
}

/**
 * @param {Report} report @param {number} gaps how many things are missing
 * @param {(path: string) => (() => void) | undefined} opener
 */
export function verdictSection(report, gaps, opener) {
    const {run_time, io_time, total, processes, ranks, notes: [caveat]} = report.summary;
    const share = run_time > 0 && make('span', 'note', ` ${percent(io_time / run_time)}`);

    return [
        card('', make('p', 'verdict', report.summary.verdict),
             tiles([['Run time', run_time ? seconds(run_time) : 'unknown'],
                    ['Time in I/O', make('span', '', seconds(io_time), share)],
                    ['Read', bytes(total.bytes_read)],
                    ['Written', bytes(total.bytes_written)],
                    ['Files', count(total.files)],
                    [processes.total ? 'Processes' : 'Ranks', count(processes.total || ranks)]]),
             gaps > 0 && make('p', 'note', caveat && make('span', 'alarm', `Note: ${caveat} `),
                              make('a', {href: '#missing'},
                                   `${counted(gaps, 'note')} on what is missing`))),
        ...report.summary.findings.map(finding => findingCard(finding, report, opener)),
    ];
}
