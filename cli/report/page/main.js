// Unpacks the data and lays out the sections. The page's body gets data-state "ready" or "failed".
import {failuresSection, latenciesSection, metadataSection} from './calls.js';
import {byId, make} from '../../page/dom.js';
import {FileBrowser} from './files.js';
import {jobSection, missingSection, missingThings} from './job.js';
import {layersSection, mountsSection} from './layers.js';
import {countersSection, epochsSection, phasesSection, processesSection} from './processes.js';
import {startTheme} from '../../page/theme.js';
import {timelineSection} from './timeline.js';
import {buildTree} from './tree.js';
import {pageHeader, programName, verdictSection} from './verdict.js';

/** @returns {Promise<Report>} */
function unpack() {
    const text = atob(byId('data').textContent || '');
    const packed = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = /** @type {ReadableStream<Uint8Array>} */ (new Response(packed).body);

    return new Response(stream.pipeThrough(new DecompressionStream('deflate'))).json();
}

/**
 * A section with nothing in it is left out.
 * @param {Report} report
 */
function layOut(report) {
    const entries = buildTree(report.tree);
    const browser = new FileBrowser(entries, report.directories.rows);
    const missing = missingThings(report);
    /** @type {[string, import('../../page/dom.js').Child[]][]} */
    const sections = [
        ['Verdict', verdictSection(report, missing.length, path => browser.opener(path))],
        ['Phases', phasesSection(report)],
        ['Timeline', timelineSection(report)],
        ['Layers', layersSection(report)],
        ['Mounts', mountsSection(report)],
        ['Directories', browser.directoriesSection()],
        ['Files', browser.filesSection()],
        ['Metadata', metadataSection(report)],
        ['Latencies', latenciesSection(report)],
        ['Failures', failuresSection(report)],
        ['Processes', processesSection(report)],
        ['Epochs', epochsSection(report)],
        ['Counters', countersSection(report)],
        ['Job', jobSection(report)],
        ['Missing', missingSection(missing)],
    ];
    const shown = sections.filter(([, children]) => children.some(Boolean));

    document.title = `I/O of ${programName(report)}`;
    byId('links').append(...shown.map(
        ([title]) => make('a', {href: `#${title.toLowerCase()}`}, title)));
    byId('plain').replaceWith(
        pageHeader(report),
        ...shown.map(([title, children], index) => make(
            'section', {id: title.toLowerCase(), 'aria-label': title},
            index > 0 && make('h2', '', title), ...children)),
        make('footer', 'note', `Made by iotree ${report.release} from ${report.summary.log}. ` +
             'Charts by Chart.js.'));
}

async function showReport() {
    startTheme();
    try {
        layOut(await unpack());
        document.body.dataset.state = 'ready';
    } catch (error) {
        byId('plain').append(make('p', 'alarm', `The charts and tables can't be shown: ${error}`));
        document.body.dataset.state = 'failed';
        throw error;
    }
}

showReport();
