//! Writes the one module. An item gets its index when it is first mentioned, so what nothing reaches is left out.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, bail};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ElementSection, Elements, EntityType, ExportKind, ExportSection,
    FunctionSection, GlobalSection, ImportSection, Instruction, MemorySection, TableSection, TypeSection,
    reencode::{self, Reencode, RoundtripReencoder},
};
use wasmparser::{DataKind, ElementItems, ElementKind, FuncType, Operator};

use super::{
    module::Module,
    wiring::{Item, Kind, Wiring},
};

type Reencoded<T> = Result<T, reencode::Error<anyhow::Error>>;

pub struct Merger<'a> {
    wiring: &'a Wiring<'a>,
    /// The instance whose indexes are being translated.
    current: usize,
    indexes: HashMap<Item, u32>,
    /// The items of each kind, in the order of their new indexes.
    items: [Vec<Item>; 4],
    type_indexes: HashMap<FuncType, u32>,
    types: TypeSection,
    exports: ExportSection,
}

impl<'a> Merger<'a> {
    pub fn new(wiring: &'a Wiring<'a>) -> Self {
        let (indexes, items, type_indexes, types, exports) = Default::default();
        let mut merger = Self { wiring, current: 0, indexes, items, type_indexes, types, exports };
        for (function, _) in &wiring.imports {
            merger.index(Item::Host(*function));
        }
        merger
    }

    /// Returns the name that the item is exported under.
    pub fn export(&mut self, item: Item, kind: ExportKind) -> String {
        let (name, index) = (self.exports.len().to_string(), self.index(item));
        self.exports.export(&name, kind, index);
        name
    }

    /// Each import is named by its position.
    pub fn finish(mut self) -> Result<wasm_encoder::Module> {
        let mut imports = ImportSection::new();
        for (position, (_, signature)) in self.wiring.imports.iter().enumerate() {
            imports.import("", &position.to_string(), EntityType::Function(self.signature(signature)?));
        }
        let (mut elements, mut data) = (ElementSection::new(), DataSection::new());
        for instance in 0..self.wiring.fused.len() {
            self.segments(instance, &mut elements, &mut data)?;
        }

        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        // The list grows as each body mentions others.
        while let Some(item) = self.items[Kind::Function as usize].get((imports.len() + code.len()) as usize) {
            let (module, index) = self.enter(*item)?;
            functions.function(self.signature(&module.types[module.signatures[index] as usize])?);
            self.parse_function_body(&mut code, module.bodies[index].clone()).map_err(|error| anyhow!("{error}"))?;
        }

        let (mut tables, mut memories, mut globals) = (TableSection::new(), MemorySection::new(), GlobalSection::new());
        for item in self.items[Kind::Table as usize..].concat() {
            let (module, index) = self.enter(item)?;
            if item.kind() == Kind::Table {
                RoundtripReencoder.parse_table(&mut tables, module.tables[index].clone())?;
            } else if item.kind() == Kind::Memory {
                memories.memory(RoundtripReencoder.memory_type(module.memories[index])?);
            } else {
                let value = ConstExpr::i32_const(self.evaluate(self.current, &module.globals[index].init_expr)?);
                globals.global(RoundtripReencoder.global_type(module.globals[index].ty)?, &value);
            }
        }

        let mut module = wasm_encoder::Module::new();
        module.section(&self.types).section(&imports).section(&functions).section(&tables).section(&memories);
        module.section(&globals).section(&self.exports).section(&elements).section(&code).section(&data);
        Ok(module)
    }

    /// Wasmtime can only fill a table lazily, or map a memory's image, if every offset is a constant.
    fn segments(&mut self, instance: usize, elements: &mut ElementSection, data: &mut DataSection) -> Result<()> {
        let module = self.switch_to(instance);
        for element in &module.elements {
            let (ElementKind::Active { table_index, offset_expr }, ElementItems::Functions(functions)) =
                (&element.kind, &element.items)
            else {
                bail!("a table segment is not an active list of functions");
            };
            let functions = functions.clone().into_iter().map(|function| self.translate(Kind::Function, function?));
            let functions = Elements::Functions(functions.collect::<Result<Vec<_>>>()?.into());
            let offset = ConstExpr::i32_const(self.evaluate(instance, offset_expr)?);
            elements.active(Some(self.translate(Kind::Table, table_index.unwrap_or(0))?), &offset, functions);
        }
        for segment in &module.data {
            let DataKind::Active { memory_index, offset_expr } = &segment.kind else { bail!("it has passive data") };
            let offset = ConstExpr::i32_const(self.evaluate(instance, offset_expr)?);
            data.active(self.translate(Kind::Memory, *memory_index)?, &offset, segment.data.iter().copied());
        }
        Ok(())
    }

    fn evaluate(&self, instance: usize, expression: &wasmparser::ConstExpr) -> Result<i32> {
        let mut terms = Vec::new();
        for operator in expression.get_operators_reader() {
            match operator? {
                Operator::I32Const { value } => terms.push(value),
                Operator::GlobalGet { global_index } => {
                    terms.push(self.constant(instance, global_index)?.context("an offset is not constant")?)
                }
                Operator::I32Add | Operator::End => {}
                other => bail!("a constant is not a sum of 32-bit numbers: {other:?}"),
            }
        }
        Ok(terms.into_iter().fold(0, i32::wrapping_add))
    }

    /// The value of a global, unless it can change.
    fn constant(&self, instance: usize, global: u32) -> Result<Option<i32>> {
        let (owner, index) = definition(self.wiring.fused[instance].indexes.get(Kind::Global, global)?)?;
        let global = &self.wiring.modules[self.wiring.fused[owner].module].globals[index];
        (!global.ty.mutable).then(|| self.evaluate(owner, &global.init_expr)).transpose()
    }

    fn enter(&mut self, item: Item) -> Result<(&'a Module<'a>, usize)> {
        let (instance, index) = definition(item)?;
        Ok((self.switch_to(instance), index))
    }

    fn switch_to(&mut self, instance: usize) -> &'a Module<'a> {
        self.current = instance;
        &self.wiring.modules[self.wiring.fused[instance].module]
    }

    fn translate(&mut self, kind: Kind, index: u32) -> Result<u32> {
        Ok(self.index(self.wiring.fused[self.current].indexes.get(kind, index)?))
    }

    fn index(&mut self, item: Item) -> u32 {
        let items = &mut self.items[item.kind() as usize];
        *self.indexes.entry(item).or_insert_with(|| {
            items.push(item);
            items.len() as u32 - 1
        })
    }

    fn signature(&mut self, signature: &FuncType) -> Result<u32> {
        if !self.type_indexes.contains_key(signature) {
            self.type_indexes.insert(signature.clone(), self.types.len());
            self.types.ty().func_type(&RoundtripReencoder.func_type(signature.clone())?);
        }
        Ok(self.type_indexes[signature])
    }
}

fn definition(item: Item) -> Result<(usize, usize)> {
    let Item::Defined { instance, index, .. } = item else { bail!("a host function is used before it can exist") };
    Ok((instance, index))
}

impl Reencode for Merger<'_> {
    type Error = anyhow::Error;

    fn function_index(&mut self, index: u32) -> Reencoded<u32> {
        self.translate(Kind::Function, index).map_err(reencode::Error::UserError)
    }

    fn table_index(&mut self, index: u32) -> Reencoded<u32> {
        self.translate(Kind::Table, index).map_err(reencode::Error::UserError)
    }

    fn memory_index(&mut self, index: u32) -> Reencoded<u32> {
        self.translate(Kind::Memory, index).map_err(reencode::Error::UserError)
    }

    fn global_index(&mut self, index: u32) -> Reencoded<u32> {
        self.translate(Kind::Global, index).map_err(reencode::Error::UserError)
    }

    fn type_index(&mut self, index: u32) -> Reencoded<u32> {
        let module = self.switch_to(self.current);
        self.signature(&module.types[index as usize]).map_err(reencode::Error::UserError)
    }

    fn element_index(&mut self, _: u32) -> Reencoded<u32> {
        Err(reencode::Error::UserError(anyhow!("its code names a table segment")))
    }

    fn data_index(&mut self, _: u32) -> Reencoded<u32> {
        Err(reencode::Error::UserError(anyhow!("its code names a data segment")))
    }

    /// A constant that is written in place need not be set up in each instance.
    fn instruction<'b>(&mut self, operator: Operator<'b>) -> Reencoded<Instruction<'b>> {
        if let Operator::GlobalGet { global_index } = operator
            && let Some(value) = self.constant(self.current, global_index).map_err(reencode::Error::UserError)?
        {
            return Ok(Instruction::I32Const(value));
        }
        reencode::utils::instruction(self, operator)
    }
}
