// Lays out the sections of a job's page.
import {failuresSection, latenciesSection, metadataSection} from './calls.js';
import {showPacked, showSections} from '../../page/packed.js';
import {programName} from '../../page/run.js';
import {datasetsSection} from './datasets.js';
import {filePage} from './file.js';
import {directoriesSection, filesSection} from './files.js';
import {sitesSection} from './flame.js';
import {jobSection, missingSection, missingThings} from './job.js';
import {layersSection, mountsSection} from './layers.js';
import {countersSection, epochsSection, phasesSection} from './marked.js';
import {processesSection} from './ranks.js';
import {timelineSection} from './timeline.js';
import {FileTree} from './tree.js';
import {pageHeader, verdictSection} from './verdict.js';

/** @param {Report} report */
function layOut(report) {
    const tree = new FileTree(report);
    const missing = missingThings(report);
    /** @type {[string, import('../../page/dom.js').Child[]][]} */
    const sections = [
        ['Verdict', verdictSection(report, missing.length, tree)],
        ['Timeline', timelineSection(report)],
        ['Phases', phasesSection(report, tree)],
        ['Call sites', sitesSection(report)],
        ['Layers', layersSection(report)],
        ['Mounts', mountsSection(report)],
        ['Directories', directoriesSection(tree)],
        ['Files', filesSection(report, tree)],
        ['Datasets', datasetsSection(report, tree)],
        ['Metadata', metadataSection(report)],
        ['Latencies', latenciesSection(report)],
        ['Failures', failuresSection(report)],
        ['Processes', processesSection(report, tree)],
        ['Epochs', epochsSection(report)],
        ['Counters', countersSection(report)],
        ['Job', jobSection(report)],
        ['Missing', missingSection(missing)],
    ];

    document.title = `I/O of ${programName(report.summary)}`;
    showSections(pageHeader(report), sections,
                 `iotree ${report.release} from ${report.summary.log}`,
                 [['File', filePage(report, tree)]]);
}

showPacked(layOut);
