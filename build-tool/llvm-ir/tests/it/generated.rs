//! Seeded random modules and texts.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use zigkernel_llvm_ir::{
    AddressSpace, Builder, CastOp, FloatType, Function, Global, Local, Module, Name, Operand,
    Operation, Parameter, Symbol, Type, TypeName, Value,
};

use crate::SAMPLE;

/// Any bytes, or a text that is syntax elsewhere.
fn bytes() -> impl Strategy<Value = Vec<u8>> {
    let words = SAMPLE.split_whitespace().map(|word| word.as_bytes().to_vec());
    prop_oneof![vec(any::<u8>(), 1..6), select(Vec::from_iter(words))]
}

fn name() -> impl Strategy<Value = Name> {
    prop_oneof![any::<u32>().prop_map(Name::Numbered), bytes().prop_map(Name::Named)]
}

fn ty() -> impl Strategy<Value = Type> {
    let scalar = prop_oneof![
        (1..300u32).prop_map(Type::Integer),
        select(FloatType::ALL).prop_map(Type::Float),
        (0..6u32).prop_map(|space| Type::Pointer(AddressSpace(space))),
        name().prop_map(|name| Type::Named(TypeName(name))),
    ];
    scalar.prop_recursive(3, 8, 3, |inner| {
        let element = inner.clone().prop_map(Box::new);
        prop_oneof![
            (any::<u64>(), element.clone()).prop_map(|(len, element)| Type::Array { len, element }),
            (1..9u32, element).prop_map(|(len, element)| Type::Vector { len, element }),
            (vec(inner, 0..3), any::<bool>())
                .prop_map(|(fields, is_packed)| Type::Struct { fields, is_packed }),
        ]
    })
}

/// The parser does not check that a value has its type.
fn operand() -> impl Strategy<Value = Operand> {
    let simple = prop_oneof![
        any::<i64>().prop_map(Value::Integer),
        bytes().prop_map(Value::Bytes),
        name().prop_map(|name| Value::Symbol(Symbol(name))),
        name().prop_map(|name| Value::Local(Local(name))),
        select(vec![Value::Null, Value::Undef, Value::Poison, Value::Zero, Value::Bool(true)]),
    ];
    let typed = |(ty, value)| Operand { ty, value };
    (ty(), simple).prop_map(typed).prop_recursive(3, 8, 3, move |inner| {
        let cast = |(op, value, to)| Operation::Cast { op, flags: Default::default(), value, to };
        let value = prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::Array),
            (vec(inner.clone(), 0..3), any::<bool>())
                .prop_map(|(fields, is_packed)| Value::Struct { fields, is_packed }),
            inner.clone().prop_map(|lane| Value::Splat(Box::new(lane))),
            (select(CastOp::ALL), inner, ty())
                .prop_map(move |parts| Value::Expression(Box::new(cast(parts)))),
        ];
        (ty(), value).prop_map(typed)
    })
}

prop_compose! {
    fn module()(
        [global, function, param, label, callee] in prop::array::uniform5(name()),
        [a, b] in prop::array::uniform2(operand()),
    ) -> Module {
        let global = Global {
            linkage: None,
            initializer: Some(a.value.clone()),
            ..Global::external(Symbol(global), AddressSpace(1), a.ty.clone())
        };
        let params = vec![Parameter::new(b.ty.clone(), Local(param))];
        let mut function = Function::new(a.ty.clone(), Symbol(function), params);
        let mut builder = Builder::new(&function);
        let result = builder.call(a.ty.clone(), Symbol(callee), vec![a.clone(), b.clone()]);
        builder.store(a, b);
        builder.effect(Operation::Jump(Local(label.clone())));
        builder.effect(Operation::Return(Some(result)));
        builder.become_body_of(&mut function);
        function.blocks[0].label = Some(Local(label));
        Module { globals: vec![global], functions: vec![function], ..Module::default() }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 500, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_module_is_read_back_whatever_its_names_and_strings(module in module()) {
        prop_assert_eq!(Module::parse(&module.to_string()), Ok(module));
    }

    #[test]
    fn damaged_text_fails_on_one_of_its_lines_or_is_read_back(
        start in 0..SAMPLE.len(),
        len in 0..12usize,
        patch in r#"[-+{}\[\]()<>;:,.%@!#="0-9a-fxé\\\n ]{0,5}"#,
    ) {
        let mut text = SAMPLE.to_owned();
        text.replace_range(start..(start + len).min(SAMPLE.len()), &patch);
        match Module::parse(&text) {
            Ok(module) => prop_assert_eq!(Module::parse(&module.to_string()), Ok(module)),
            Err(error) => prop_assert!((1..=text.split('\n').count()).contains(&error.line)),
        }
    }
}
