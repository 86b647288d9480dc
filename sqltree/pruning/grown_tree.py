"""A tree on its way from growth to the model."""

from dataclasses import dataclass, replace

import numpy as np

from sqltree.arrays import Bools, Floats, Ints
from sqltree.model.nodes import Nodes, subtree
from sqltree.targets.target import SupervisedTarget


@dataclass(frozen=True)
class GrownTree:
    target: SupervisedTarget
    nodes: Nodes  # with splits on working values, and the counts of the rows that the tree grew on
    held_out: Floats  # by node: the target's sums over the other rows
    leaf_of_partition: Ints  # -1 for a partition that holds none of this tree's rows
    design_effect: float = 1.0  # unequal weights make the rows worth so many times fewer

    def held_out_loss(self, loss: str) -> Floats:
        return self.target.held_out_loss(self.nodes, self.held_out, loss)

    def collapsed(self, is_leaf: Bools) -> GrownTree:
        nodes, kept = subtree(self.nodes, is_leaf)
        # In reading order, a node that is cut off follows the one that takes its rows.
        leaf_of_partition = np.searchsorted(kept, self.leaf_of_partition, "right") - 1
        return replace(self, nodes=nodes, held_out=self.held_out[kept], leaf_of_partition=leaf_of_partition)

    def with_all_rows(self) -> Nodes:
        if not self.held_out.any():
            return self.nodes
        return tuple(map(self.target.with_held_out, self.nodes, self.held_out, strict=True))
