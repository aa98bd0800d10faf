//! Gives a function's parameter another type, while its body goes on using the old one.

use zigkernel_llvm_ir::{Builder, Function, Operand, Parameter, Type, Value};

use super::error::{PassError, Result};

/// `convert` makes a value of the old type from the new parameter, at the start of the function.
pub(super) fn retype(
    function: &mut Function,
    index: usize,
    ty: Type,
    convert: impl FnOnce(&mut Builder, Operand) -> Operand,
) -> Result {
    let mut builder = Builder::new(function);
    let name = builder.fresh_name();
    let argument = Operand { ty: ty.clone(), value: Value::Local(name.clone()) };
    let converted = convert(&mut builder, argument);
    let old = std::mem::replace(&mut function.params[index], Parameter::new(ty, name));
    let (Some(old), Value::Local(converted)) = (old.name, converted.value) else {
        return Err(PassError::unexpected(format_args!(
            "a nameless parameter of {}",
            function.symbol
        )));
    };
    function.replace_parameter(&old, &converted);
    builder.prepend_to(function);
    Ok(())
}
