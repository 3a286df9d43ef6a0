"""Classes are shown as any labels that annotators choose among."""

from cmpa_core.kinds.candidates.blocks import CandidateBlocks

BLOCKS = CandidateBlocks
