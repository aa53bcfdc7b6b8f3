// The datasets of HDF5 and the variables of PnetCDF.
import {card, note} from '../../page/dom.js';
import {count, seconds} from '../../page/format.js';
import {listTable, numberColumn, pathColumn, textColumn} from '../../page/table.js';
import {transferColumns} from './access.js';

/** @param {number[]} lengths */
function shapeWords(lengths) {
    return lengths.map(length => count(length)).join(' × ');
}

/** @returns {import('../../page/table.js').Column<Dataset>[]} */
export function datasetColumns() {
    return [
        pathColumn('Name', dataset => dataset.name),
        numberColumn('Time', dataset => dataset.call_time, seconds),
        ...transferColumns((/** @type {Dataset} */ dataset) => dataset),
        textColumn('Chunks', dataset => shapeWords(dataset.chunk_shape)),
        textColumn('Usual access', dataset => shapeWords(dataset.access_shape)),
    ];
}

/** @param {Report} report @param {import('./tree.js').FileTree} tree */
export function datasetsSection({datasets}, tree) {
    const [name, ...figures] = datasetColumns();

    return [datasets.total > 0 && card('',
        listTable('datasets', datasets,
                  [name, tree.pathColumn('File', dataset => dataset.path || ''), ...figures],
                  {sort: 'Time', searches: true}),
        note("HDF5's datasets and PnetCDF's variables. Times are summed over ranks."))];
}
