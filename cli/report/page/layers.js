// The sections on each layer of the I/O stack, and on mounts.
import {barChart} from '../../page/charts.js';
import {card, make, note, panel, remarkedTitle, tiles} from '../../page/dom.js';
import {bytes, count, counterValue, seconds, sum} from '../../page/format.js';
import {Table, listTable, numberColumn, pathColumn, textColumn,
        volumeColumns} from '../../page/table.js';
import {patternPanel, readAndWrite, sizesPanel} from './access.js';
import {TIME_KINDS, fileCalls, timeByKind} from './tree.js';

const CATEGORY_NAMES = ['all', 'only read', 'only written', 'read and written', 'of one rank',
                        'of all ranks', 'of some ranks'];

/** Counts that are no kind of operation. */
const NOT_OPERATIONS =
    /^(SIZE_|EXTENT_|TYPE_|CONSEC_|SEQ_|[A-Z]*PUT_VAR|I?GET_VAR)|ALIGNED|SWITCHES|SELECTS|_RANKS$/;

/** @type {Record<string, string>} */
const RECORD_NOUNS = {H5D: 'Datasets', PNETCDF_VAR: 'Variables', DAOS: 'Objects'};

/**
 * A layer with its totals. Counters are named without the layer's prefix, and durations are
 * nanoseconds.
 * @param {Layer} layer @param {Summary} summary
 */
function withTotals(layer, summary) {
    const totals = summary.layers[layer.key];
    const counters = Object.entries(totals.counters).map(([name, value]) => ({
        ...layer.counters[name],
        name: name.slice(layer.key.length + 1),
        value: layer.counters[name].unit === 2 ? value * 1e9 : value,
    }));

    return {...layer, ...totals, counters};
}

/** @typedef {ReturnType<typeof withTotals>} CountedLayer */

/** @param {CountedLayer} layer @param {string} name */
function total(layer, name) {
    const counter = layer.counters.find(each => each.name === name);

    return counter ? counter.value : 0;
}

/**
 * Each layer stands above those that it calls.
 * @param {Summary} summary @param {Layer[]} layers
 */
function timeByLayer({stack, directory_time}, layers) {
    const heights = new Map(layers.map(layer => [layer.title, layer.height]));
    const rows = stack.map(level => ({name: level.name, times: timeByKind(level)}))
        .sort((a, b) => (heights.get(b.name) || 0) - (heights.get(a.name) || 0));

    if (directory_time > 0)
        rows.push({name: 'listings, failures, …', times: [0, 0, directory_time]});

    const series = TIME_KINDS.map(
        ([name, colour], kind) => ({name, colour, values: rows.map(row => row.times[kind])}));

    return card('Time by layer',
                barChart({labels: rows.map(row => row.name), unit: 'seconds', lies: true,
                          stacks: true, valueTitle: "the job's wall time",
                          series: series.filter(each => sum(each.values) > 0)}),
                stack.some(level => !['POSIX', 'STDIO', 'system'].includes(level.name)) &&
                    note("A layer's time includes that of the layers beneath it."));
}

/** @param {CountedLayer} layer */
function operationsPanel(layer) {
    const operations = layer.counters.filter(
        counter => counter.unit === 0 && !NOT_OPERATIONS.test(counter.name));
    const used = operations.filter(counter => counter.value);
    const unused = operations.filter(counter => !counter.value);
    const words = (/** @type {{name: string}} */ counter) =>
        counter.name.toLowerCase().replace(/_/g, ' ').replace(/^coll\b/, 'collective')
            .replace(/^indep\b/, 'independent').replace(/^nb\b/, 'nonblocking');

    return used.length > 0 && panel('Operations',
        barChart({labels: used.map(words), unit: 'calls', lies: true, series: [
            {name: layer.name, colour: 'meta', values: used.map(counter => counter.value)}]}),
        unused.length > 0 && note(`No ${unused.map(words).join(', ')}.`));
}

/** @param {CountedLayer} layer */
function layerSizes(layer) {
    const [reads, writes] = ['SIZE_READ_', 'SIZE_WRITE_'].map(start => layer.counters
        .filter(counter => counter.name.startsWith(start)).map(counter => counter.value));

    return sizesPanel('Access sizes', reads, writes);
}

/** @param {CountedLayer} layer */
function layerPattern(layer) {
    const [reads, writes] = ['READS', 'WRITES'].map(
        calls => ['', 'SEQ_', 'CONSEC_'].map(kind => total(layer, kind + calls)));

    return layer.name === 'POSIX' && patternPanel('Access pattern', reads, writes);
}

/** @param {CountedLayer} layer */
function commonSizesPanel({name, common_sizes}) {
    return common_sizes.length > 0 && panel('Common sizes', new Table(
        `${name} common sizes`, common_sizes, [
            numberColumn('Size', row => row.size, bytes),
            numberColumn('In bytes', row => row.size),
            numberColumn('Calls', row => row.calls),
        ]).element);
}

/**
 * A file's size is taken to be one more than its highest offset.
 * @param {CountedLayer} layer
 */
function categoriesPanel({name, categories = []}) {
    const rows = categories.map((category, index) => ({name: CATEGORY_NAMES[index], ...category}))
        .filter((row, index) => index < 4 || row.files > 0);
    const size = (/** @type {number} */ offset) => offset > 0 ? bytes(offset + 1) : '–';
    /** @type {import('../../page/table.js').Column<typeof rows[0]>[]} */
    const columns = [
        textColumn('Files', row => row.name),
        numberColumn('Count', row => row.files),
        numberColumn('Mean size', row => row.offset_sum / (row.files || 1), size),
        numberColumn('Largest', row => row.highest_offset, size),
    ];
    const hasOffsets = rows.some(row => row.offset_sum > 0);

    return rows.length > 0 && panel('File counts',
        new Table(`${name} file counts`, rows, columns.slice(0, hasOffsets ? 4 : 2)).element);
}

/** @param {CountedLayer} layer */
function allCounters(layer) {
    return make('details', '', make('summary', '', `All ${layer.name} totals`),
                new Table(`${layer.name} totals`, layer.counters, [
                    textColumn('Counter', counter => counter.name),
                    {title: 'Total', style: '', value: counter => counter.value,
                     show: counter => counterValue(counter.unit, counter.value)},
                    textColumn('Meaning', counter => counter.help, 'wide'),
                ]).element);
}

/** @param {CountedLayer} layer @param {Report} report */
function layerCard(layer, {log}) {
    const isPartial = log.modules.some(module => module.name === layer.name && module.is_partial);
    const movesBytes = layer.counters.some(counter => counter.name === 'BYTES_READ');
    const row = (/** @type {(HTMLElement | false)[]} */ ...panels) =>
        panels.some(Boolean) && make('div', 'grid', ...panels);

    return card('', remarkedTitle(layer.name, layer.help),
                isPartial && make('p', 'note alarm', 'Records were dropped, so these are too low.'),
                tiles([[RECORD_NOUNS[layer.name] || 'Files', count(layer.files)],
                       ['Read', movesBytes && bytes(total(layer, 'BYTES_READ'))],
                       ['Written', movesBytes && bytes(total(layer, 'BYTES_WRITTEN'))],
                       ['Bandwidth', layer.bandwidth > 0 && `${bytes(layer.bandwidth)}/s`]]),
                ...layer.common_sizes.length > 0 ?
                    [row(operationsPanel(layer), layerSizes(layer), layerPattern(layer)),
                     row(categoriesPanel(layer), commonSizesPanel(layer))] :
                    [row(operationsPanel(layer), layerSizes(layer), categoriesPanel(layer))],
                allCounters(layer));
}

/** @param {Report} report */
export function layersSection(report) {
    const layers = report.layers.map(layer => withTotals(layer, report.summary))
        .sort((a, b) => b.height - a.height);

    return [layers.length > 0 && timeByLayer(report.summary, report.layers),
            ...layers.map(layer => layerCard(layer, report))];
}

/** @param {Report} report */
export function mountsSection({mounts, prefixes}) {
    const busiest = mounts.rows.slice(0, 8);

    return [
        mounts.total > 0 && card('', barChart({
            labels: busiest.map(mount => `${mount.path} (${mount.layer})`), unit: 'bytes',
            lies: true, stacks: true,
            series: readAndWrite(busiest.map(mount => mount.bytes_read),
                                 busiest.map(mount => mount.bytes_written)),
        }), listTable('mounts', mounts, [
            pathColumn('Mount or stream', mount => mount.path),
            textColumn('Type', mount => mount.type),
            textColumn('Layer', mount => mount.layer),
            ...volumeColumns(),
            numberColumn('Files read', mount => mount.files_read),
            numberColumn('Files written', mount => mount.files_written),
        ])),
        prefixes.length > 0 && card('System prefixes',
            note('Files under these are counted together, and are in no layer or directory here.'),
            new Table('system prefixes', prefixes, [
                pathColumn('Prefix', prefix => prefix.path),
                numberColumn('Calls', fileCalls),
                ...volumeColumns(),
                numberColumn('Time', prefix => prefix.io_time, seconds),
            ], {sort: 'Time'}).element),
    ];
}
