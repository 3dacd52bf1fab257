//! What naming frames needs from an executable: its builtins, and the sizes of its bytecodes.

use super::image::Image;

const BUILTINS: &str = "_ZN2v88internal12_GLOBAL__N_1L16builtin_metadataE";
/// As Clang names it.
const BUILTINS_BY_CLANG: &str = "_ZN2v88internal12_GLOBAL__N_116builtin_metadataE";
/// A pointer to the name, a kind, and a word that depends on the kind.
const BUILTIN_SIZE: usize = 24;
const BYTECODE_SIZES: &str = "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE";
/// A byte for each opcode in each of three operand widths. Versions with larger entries have no use for the sizes.
const MAX_BYTECODE_SIZES: u64 = 3 * 256;
/// Baseline code of this version names its bytecodes' offsets itself.
const WITH_OFFSETS: &str = "9.0.";

/// Of some two thousand, those that stand between JavaScript frames or below a crash. Symbols name the rest.
#[rustfmt::skip]
const COMMON_BUILTINS: &[&str] = &[
    "InterpreterEnt", "InterpreterPushArgsThenFast", "JSEntry", "JSConstruct", "JSBuiltinsConstructStub", "JSRunMicrotasks",
    "CEntry_Return1", "DirectCEntry", "CallApi", "ArgumentsAdaptor", "RunMicrotasks", "PromiseFulfillReactionJob",
    "PromiseRejectReactionJob", "AsyncFunctionAwaitRe", "ConstructHandler", "CallRuntimeHandler", "ThrowHandler",
    "ReThrowHandler", "JumpLoopHandler", "GenericJSToWasm", "JSToWasm", "WasmToJs",
];

pub fn rows(image: &Image, version: &str) -> String {
    [bytecode_sizes_row(image, version), builtin_rows(image)].into_iter().flatten().collect()
}

fn builtin_rows(image: &Image) -> Option<String> {
    let table = image.extent_of(BUILTINS).or_else(|| image.extent_of(BUILTINS_BY_CLANG))?;
    let names: Vec<&str> =
        table.step_by(BUILTIN_SIZE).map(|entry| image.text_pointed_to_from(entry)).collect::<Option<_>>()?;
    let common = (0..).zip(&names).filter(|(_, name)| COMMON_BUILTINS.iter().any(|prefix| name.starts_with(prefix)));
    Some(format!("field Builtins.count {}\n{}", names.len(), super::numbered("builtin", common)))
}

fn bytecode_sizes_row(image: &Image, version: &str) -> Option<String> {
    let table = image
        .extent_of(BYTECODE_SIZES)
        .filter(|table| table.end - table.start <= MAX_BYTECODE_SIZES && !version.starts_with(WITH_OFFSETS))?;
    let sizes: Vec<String> = table.map(|entry| image.number_at(entry, 1).to_string()).collect();
    Some(format!("list Bytecode.sizes {}\n", sizes.join(" ")))
}
