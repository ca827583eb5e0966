"""SMILES and SDF, through RDKit. Atoms are labelled by element and charge, bonds by their type."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jaxmatch.graphs.readers.batch import Reading, text_lines
from jaxmatch.graphs.readers.sketches import Sketch
from jaxmatch.runtime.errors import InputError, file_errors

SMILES_SUFFIXES = (".smi", ".smiles")
SDF_SUFFIXES = (".sdf", ".sd", ".mol")


def _chemistry() -> Any:
    try:
        from rdkit import Chem
    except ImportError as error:
        raise InputError("SMILES and SDF need RDKit: pip install 'jaxmatch[rdkit]'") from error
    return Chem


def parse_smiles(text: str, place: str) -> Any:
    chemistry = _chemistry()
    with chemistry.rdBase.BlockLogs():
        molecule = chemistry.MolFromSmiles(text) if text.strip() else None
    if molecule is None:
        raise InputError(f"{place}: {text[:80]!r} is not valid SMILES")
    return molecule


def molecule_sketch(molecule: Any, name: str, place: str, data: Any = None) -> Sketch:
    sketch = Sketch(name, place, data or molecule.GetPropsAsDict(autoConvertStrings=False))
    for index in range(molecule.GetNumAtoms()):
        atom = molecule.GetAtomWithIdx(index)
        charge = f"{atom.GetFormalCharge():+}" if atom.GetFormalCharge() else ""
        sketch.nodes[index] = {"label": atom.GetSymbol() + charge}
    for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())):
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        sketch.edges.append((*ends, {"label": bond.GetBondType().name}, False))
    return sketch


def read_smiles(path: Path, reading: Reading) -> Iterator[Sketch]:
    """Lines of `SMILES [name]`, or of the columns that a first line starting `smiles` names."""
    headings, count = ["smiles", "name"], 0
    for number, line in enumerate(text_lines(path, reading), 1):
        if not line.strip() or line.startswith("#"):
            continue
        separator = "\t" if "\t" in line.strip() else None
        if not count and line.split()[0].casefold() == "smiles":
            headings = [cell.strip().casefold() for cell in line.strip().split(separator)]
            continue
        cells = (cell.strip() for cell in line.strip().split(separator, len(headings) - 1))
        data, place = dict(zip(headings, cells, strict=False)), f"{path}, line {number}"
        count += 1
        name = data.get("name") or data.get("id") or str(count)
        yield molecule_sketch(parse_smiles(data["smiles"], place), name, place, data)


def read_sdf(path: Path, reading: Reading) -> Iterator[Sketch]:
    chemistry = _chemistry()
    with file_errors(path), path.open("rb") as stream:
        molecules, number = chemistry.ForwardSDMolSupplier(stream), 0
        while True:
            with chemistry.rdBase.BlockLogs():
                molecule: Any = next(molecules, False)
            if molecule is False:
                return
            number += 1
            place = f"{path}, molecule {number}"
            if molecule is None:
                raise InputError(f"{place}: cut off, or not a valid molecule")
            try:
                sketch = molecule_sketch(molecule, molecule.GetProp("_Name").strip(), place)
            except UnicodeError as error:
                raise InputError(f"{place}: its text is not UTF-8") from error
            sketch.name = sketch.name or str(number)
            yield sketch
