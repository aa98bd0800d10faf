//! Gathers the instances of each `instantiate`, and works out what one Rust method for them all must take.

use super::lower::Lowering;
use super::origin::Origins;
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::{Data, Generic, Instance, Interface, Kernel, Param, ParamType, Passing};
use crate::probe::{self, Report};
use crate::source::{Doc, FunctionSite, SourceFile};

/// A kernel that is an instance.
pub(super) struct Member<'a> {
    /// Its position among the interface's kernels.
    pub(super) kernel: usize,
    pub(super) report: &'a Report,
    pub(super) instance: &'a probe::Instance,
    pub(super) file: &'a SourceFile,
    pub(super) site: &'a FunctionSite,
}

pub(super) fn read(
    mut members: Vec<Member<'_>>,
    origins: &Origins<'_>,
    interface: &mut Interface,
) -> Result<Vec<Generic>> {
    members.sort_by_key(|member| (&member.instance.generic, member.instance.position));
    let groups = members.chunk_by(|a, b| a.instance.generic == b.instance.generic);
    let generics = groups.map(|group| {
        refuse_outer_directives(&group[0])?;
        let place = group[0].file.location(group[0].site.name_span.clone());
        generic(group, origins, interface).map_err(|error| error.at(place).into())
    });
    Error::gather(generics)
}

/// Rejects directives on the function around the kernel, which would silently check nothing.
fn refuse_outer_directives(Member { file, site, .. }: &Member<'_>) -> Result<()> {
    for outer in site.enclosing(&file.scan.functions) {
        if let Some(stray) =
            outer.docs().flat_map(Doc::directives).find(|each| each.word == each.name)
        {
            let error = Diagnostic::error(format!(
                "this `@{}` is on `{}`, which is not the kernel",
                stray.name, outer.name
            ));
            return Err(error
                .at(file.location(stray.word_span))
                .help("move it to `pub fn kernel`")
                .into());
        }
    }
    Ok(())
}

fn generic(
    members: &[Member<'_>],
    origins: &Origins<'_>,
    interface: &mut Interface,
) -> std::result::Result<Generic, Diagnostic> {
    let (first, name) = (&members[0], &members[0].instance.generic);
    if members.iter().enumerate().any(|(position, member)| member.instance.position != position) {
        return Err(Diagnostic::error(format!(
            "two calls of `instantiate` have the name `{name}`"
        ))
        .help("join their lists, or rename one"));
    }
    let fields = |member: &Member<'_>| {
        Vec::from_iter(member.instance.parts.iter().map(|part| (part.argument, part.field.clone())))
    };
    if members.iter().any(|member| fields(member) != fields(first)) {
        return Err(Diagnostic::error(format!(
            "the instances of `{name}` have different kinds of arguments"
        ))
        .help("give each kind an `instantiate` of its own"));
    }
    let is_plain_kernel = |(index, kernel): (usize, &Kernel)| {
        kernel.symbol == *name && members.iter().all(|member| member.kernel != index)
    };
    if interface.kernels.iter().enumerate().any(is_plain_kernel) {
        return Err(Diagnostic::error(format!("another kernel is called `{name}` too"))
            .help("rename one of them"));
    }

    let mut generic = Generic {
        name: name.clone(),
        type_params: Vec::new(),
        settings: Vec::new(),
        variants: Vec::new(),
        param_types: Vec::new(),
        instances: members
            .iter()
            .map(|member| Instance { kernel: member.kernel, types: Vec::new(), variant: None })
            .collect(),
    };
    let mut values = vec![Vec::new(); members.len()];
    let mut unfit_types = Vec::new();
    for index in 0..first.instance.parts.len() {
        // A type that holds no data for Rust, such as an operator, counts as a value.
        let types = members.iter().map(|member| {
            let place = origins.declaration(&member.file.scan, &member.report.symbol);
            Lowering::new(&member.report.types, origins, &mut interface.types)
                .in_memory(member.instance.parts[index].ty?, &place)
                .ok()
        });
        let types = Vec::from_iter(types);
        let unfit = members.iter().zip(&types).find(|(_, data)| data.is_none());
        let unfit = unfit.map(|(member, _)| &member.instance.parts[index]);
        unfit_types.extend(unfit.filter(|part| part.ty.is_some()).map(|part| &part.text));
        if let Some(types) = types.into_iter().collect::<Option<Vec<_>>>() {
            generic.type_params.push(label(first, index));
            for (instance, data) in generic.instances.iter_mut().zip(types) {
                instance.types.push(data);
            }
        } else {
            generic.settings.push(label(first, index));
            for (values, member) in values.iter_mut().zip(members) {
                values.push(value_text(member, members, index));
            }
        }
    }
    for (instance, values) in
        generic.instances.iter_mut().zip(values).filter(|(_, values)| !values.is_empty())
    {
        if !generic.variants.contains(&values) {
            generic.variants.push(values.clone());
        }
        instance.variant = generic.variants.iter().position(|known| *known == values);
    }

    require_one_method(&generic, &interface.kernels)?;
    let params = 0..interface.kernels[first.kernel].params.len();
    generic.param_types = params
        .map(|index| param_type(&generic, index, first, &interface.kernels))
        .collect::<std::result::Result<_, _>>()
        .map_err(|error| unfit_types.into_iter().fold(error, explain_unfit))?;
    Ok(generic)
}

fn explain_unfit(error: Diagnostic, ty: &String) -> Diagnostic {
    error.note(format!(
        "Rust has no type that a buffer of `{ty}` could hold, so the types in this \
            position become variants instead of a type parameter"
    ))
}

/// A type is named by the last segment of its path, unless another type in the list shares that
/// segment.
fn value_text(member: &Member<'_>, all: &[Member<'_>], index: usize) -> String {
    let full_name = |member: &Member<'_>| {
        Some(member.report.types[member.instance.parts[index].ty?].name.clone())
    };
    let text = &member.instance.parts[index].text;
    let is_shared = all.iter().any(|other| {
        other.instance.parts[index].text == *text && full_name(other) != full_name(member)
    });
    match full_name(member) {
        Some(name) if is_shared => name,
        _ => text.clone(),
    }
}

/// The name of a part: that of its field, or of the parameter of the function around the kernel.
fn label(member: &Member<'_>, index: usize) -> String {
    let (parts, part) = (&member.instance.parts, &member.instance.parts[index]);
    let count = parts.last().map_or(0, |last| last.argument + 1);
    let outer = member
        .site
        .enclosing(&member.file.scan.functions)
        .find(|outer| outer.param_names.len() == count);
    match outer {
        _ if !part.field.is_empty() => part.field.clone(),
        Some(outer) => outer.param_names[part.argument].clone(),
        None => format!("arg{}", part.argument),
    }
}

fn require_one_method(
    generic: &Generic,
    kernels: &[Kernel],
) -> std::result::Result<(), Diagnostic> {
    for (index, instance) in generic.instances.iter().enumerate() {
        for earlier in &generic.instances[..index] {
            let (own, other) = (&kernels[instance.kernel], &kernels[earlier.kernel]);
            let both = format!("`{}` and `{}`", other.symbol, own.symbol);
            if (&instance.types, instance.variant) == (&earlier.types, earlier.variant) {
                return Err(Diagnostic::error(format!(
                    "the instances {both} would be the same in Rust"
                ))
                .help("remove one of them from the list"));
            }
            if !have_one_form(own, other) {
                let error = Diagnostic::error(format!(
                    "{both} cannot be one method: they differ in their parameters, `@safe` or `@grid`"
                ));
                return Err(error.help("give each an `instantiate` of its own"));
            }
        }
    }
    Ok(())
}

/// Whether their signatures differ only in types.
fn have_one_form(one: &Kernel, other: &Kernel) -> bool {
    let are_alike = |(one, other): (&Param, &Param)| match (&one.passing, &other.passing) {
        (Passing::Value(_), Passing::Value(_)) => true,
        (Passing::Buffer(one), Passing::Buffer(other)) => {
            one.writable == other.writable
                && one.optional == other.optional
                && one.extent.rank() == other.extent.rank()
                && one.extent.tile().is_some() == other.extent.tile().is_some()
        }
        _ => false,
    };
    one.contract.is_safe == other.contract.is_safe
        && one.contract.grid.is_some() == other.contract.grid.is_some()
        && one.params.len() == other.params.len()
        && one.params.iter().zip(&other.params).all(are_alike)
}

fn param_type(
    generic: &Generic,
    index: usize,
    first: &Member<'_>,
    kernels: &[Kernel],
) -> std::result::Result<ParamType, Diagnostic> {
    let param = |instance: &Instance| &kernels[instance.kernel].params[index];
    let data = |instance| -> &Data { param(instance).passing.data() };
    let instances = || generic.instances.iter();
    let is_fixed = instances().all(|instance| data(instance) == data(&generic.instances[0]));

    // With one instance, only the source distinguishes `[]T` from `[]f32`.
    let text = first
        .site
        .params
        .get(index)
        .map(|(_, span)| String::from_utf8_lossy(&first.file.bytes[span.clone()]));
    let is_written = |&position: &usize| {
        let mut words =
            text.iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.any(|word| word == generic.type_params[position])
    };
    let mut candidates = (0..generic.type_params.len()).filter(|&position| {
        instances().all(|instance| *data(instance) == instance.types[position])
    });
    match candidates.clone().find(is_written).or(candidates.next().filter(|_| !is_fixed)) {
        Some(position) => Ok(ParamType::Given(position)),
        None if is_fixed => Ok(ParamType::Fixed),
        None if instances()
            .all(|a| instances().all(|b| a.types != b.types || data(a) == data(b))) =>
        {
            Ok(ParamType::Derived)
        }
        None => {
            let (name, label) = (&generic.name, param(&generic.instances[0]).label());
            let error = Diagnostic::error(format!(
                "the type of `{label}` differs between the variants of `{name}`, which Rust chooses at run time"
            ));
            Err(error.help(
                "make the type depend only on the type parameters, or give each variant an \
                `instantiate` of its own",
            ))
        }
    }
}
