// Lays out the sections of a job's page.
import {failuresSection, latenciesSection, metadataSection} from './calls.js';
import {showPacked, showSections} from '../../page/packed.js';
import {FileBrowser} from './files.js';
import {jobSection, missingSection, missingThings} from './job.js';
import {layersSection, mountsSection} from './layers.js';
import {countersSection, epochsSection, phasesSection, processesSection} from './processes.js';
import {timelineSection} from './timeline.js';
import {buildTree} from './tree.js';
import {pageHeader, programName, verdictSection} from './verdict.js';

/** @param {Report} report */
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

    document.title = `I/O of ${programName(report)}`;
    showSections(pageHeader(report), sections,
                 `iotree ${report.release} from ${report.summary.log}`);
}

showPacked(layOut);
