"""The types of the fields in which a step names a fault. The stub beside this file spells them out."""

from typing import Literal

from conformance.faults import names

TargetFault = Literal[names("target")]
NodeFault = Literal[names("node")]
PluginFault = Literal[names("plugin")]
Change = Literal[names("change")]
PodFault = Literal[names("pod", "write")]
WriteFault = Literal[names("write")]
