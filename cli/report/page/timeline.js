// The section with a heatmap for each layer.
import {card, make, note} from '../../page/dom.js';
import {bytes, seconds, sum} from '../../page/format.js';
import {HeatmapView} from './heatmap.js';

/** @param {Heatmap} map */
function heatmapTitle(map) {
    return make('h3', '', `${map.layer} `, make('span', 'note',
        `${bytes(sum(map.read))} read, ${bytes(sum(map.written))} written`));
}

/** @param {Report} report */
export function timelineSection({heatmaps}) {
    if (heatmaps.length === 0)
        return [note('The log has no heatmaps and no traces, so there is no timeline.')];

    const {bin_seconds, ranks_per_row, is_traced} = heatmaps[0];
    const maps = heatmaps.slice().sort((a, b) => a.layer < b.layer ? -1 : 1);
    const views = maps.map(map => new HeatmapView(map));
    const direction = make('select', '', ...['read and written', 'read', 'written'].map(
        words => make('option', '', words)));
    const update = () => views.forEach(view => view.show(direction.value));

    direction.addEventListener('change', update);
    update();

    return [
        make('div', 'controls', make('label', '', 'Bytes ', direction), make('span', 'note',
            `A cell is ${seconds(bin_seconds)} of ${
                ranks_per_row > 1 ? `${ranks_per_row} ranks added together` : 'one rank'}${
                is_traced ? ', made from the traced calls' : ''}. Colours are logarithmic; ` +
            'the grey bars are totals.')),
        ...views.map(view => card('', heatmapTitle(view.map), view.element)),
    ];
}
