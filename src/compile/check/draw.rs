//! `draw` blocks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checked, Checker, Code, Part, scope::Changes};
use crate::{
    asset::{Model, ReadFiles},
    compile::{
        Builtin, BuiltinKind, ValueType, draw_kinds,
        lowered::{Draw, triple},
        vocabulary::DRAW_KINDS,
    },
    diagnostic::suggestion,
    ir::{Blend, DrawKind, PipelineKey, Value},
    syntax::tree::{Assignment, Block, Expr, ExprKind, Name, Statement},
};

/// The settings of a draw, which are constant.
struct DrawSettings {
    key: PipelineKey,
    order: f64,
    soft: f64,
    model: Option<Arc<Model>>,
}

impl<'a> Checker<'a> {
    /// `ordinal` counts the emitter's draws of this kind.
    pub(super) fn check_draw(
        &mut self,
        name: &Name,
        ordinal: usize,
        body: &'a Block,
    ) -> Checked<Draw> {
        let Some(&(_, kind, _)) = DRAW_KINDS.iter().find(|kind| kind.0 == name.text) else {
            let hint = suggestion(&name.text, draw_kinds().map(|(name, _)| name));
            return Err(self.report(
                Code::UnknownName,
                name.span,
                format!("there is no kind of draw `{}`", name.text),
                hint,
            ));
        };
        let label = format!("{} {ordinal}", name.text);
        self.enter_block(Part::Draw, &label);
        self.particle.draw = Some(kind);
        for builtin in
            Builtin::all(BuiltinKind::DrawAttribute).filter(|builtin| builtin.belongs_to(kind))
        {
            let default = self.default_of(builtin);
            self.particle.draw_cells.insert(builtin.name, self.scope.declare(None, Ok(default)));
        }
        let unfaced = self.particle.draw_cells.get("face").map(|&cell| self.scope.get(cell));
        let mut settings = DrawSettings::new(kind);
        let mut inner = FxHashMap::default();
        for statement in &body.statements {
            match statement {
                Statement::Block(name, block) if matches!(&*name.text, "place" | "shade") => {
                    if inner.insert(&*name.text, block).is_some() {
                        self.fail_with(
                            Code::Duplicate,
                            name.span,
                            format!("`{}` is given twice", name.text),
                            "keep one of them",
                        );
                    }
                    self.check_inner_block(name, kind);
                }
                Statement::Assign(Assignment {
                    target,
                    components: None,
                    operator: None,
                    value,
                }) if let Some(builtin @ Builtin { kind: BuiltinKind::DrawSetting, .. }) =
                    Builtin::find(&target.text)
                    && builtin.belongs_to(kind) =>
                {
                    self.apply_setting(&mut settings, builtin, value).ok();
                }
                statement => drop(self.statement(statement, false)),
            }
        }
        let [placed, shaded] =
            [("place", Part::Place), ("shade", Part::Shade)].map(|(name, part)| {
                self.begin(part, &label);
                let block = inner.get(name)?;
                Some(self.speculate(self.condition, |checker| checker.block(block, false)).1)
            });
        let cells = std::mem::take(&mut self.particle.draw_cells);
        self.particle.draw = None;
        let textures = std::mem::take(&mut self.particle.textures);
        let after = |changes: &Option<Changes>, cell: usize| -> Checked<Vec<Value>> {
            let changed = changes.as_ref().and_then(|changes| changes.get(&cell).cloned());
            Ok(changed.unwrap_or_else(|| self.scope.get(cell))?.values().into())
        };
        let attributes = cells.iter().map(|(&name, &cell)| Ok((name, after(&None, cell)?)));
        let attributes: FxHashMap<_, _> = attributes.collect::<Checked<_>>()?;
        let attribute = |name| self.particle.cells[name];
        let mut pixel = Vec::new();
        for cell in [attribute("color"), attribute("alpha"), cells["glow"]] {
            pixel.extend(after(&shaded, cell)?);
        }
        // `shade` cannot discard a pixel, so one that it hides gets no alpha and no glow.
        let visible = after(&shaded, cells["visible"])?[0];
        if visible != attributes["visible"][0] {
            let zero = self.graph.number(0.0);
            for light in &mut pixel[3..] {
                *light = self.graph.select(visible, *light, zero);
            }
        }
        let position = self.particle.cells["position"];
        let corner = placed.as_ref().and_then(|changes| changes.get(&position).cloned());
        let corner = triple(corner.unwrap_or_else(|| self.scope.get(position))?.values(), 0);
        let DrawSettings { key, order, soft, model } = settings;
        let faced =
            unfaced.transpose()?.is_some_and(|default| default.values() != attributes["face"]);
        let is_set =
            |name| attributes.get(name).is_some_and(|it| self.graph.known(it[0]) != Some(0.0));
        let key = PipelineKey {
            blurred: is_set("blur"),
            glowing: is_set("density_glow"),
            placed: placed.is_some(),
            shaded: shaded.is_some(),
            faced,
            soft: soft > 0.0,
            ..key
        };
        if key.reduction > 0 && key.blend == Blend::Opaque {
            let hint = "remove `resolution`, or use `blend = over`";
            return Err(self.fail_with(
                Code::InvalidValue,
                name.span,
                "an opaque draw is always at full resolution",
                hint,
            ));
        }
        let location = self.location(name.span);
        Ok(Draw {
            key,
            location,
            order,
            soft,
            slots: self.slots(),
            attributes,
            corner,
            pixel,
            textures,
            model,
        })
    }

    fn check_inner_block(&mut self, name: &Name, kind: DrawKind) {
        let has_no_area = matches!(kind, DrawKind::Points | DrawKind::Light);
        if has_no_area || kind == DrawKind::Mesh && name.text == "place" {
            let hint = "set `position`, `color` and the like directly in the draw";
            self.fail_with(
                Code::Misplaced,
                name.span,
                format!("this kind of draw has no `{}`", name.text),
                hint,
            );
        }
    }

    fn apply_setting(
        &mut self,
        settings: &mut DrawSettings,
        builtin: &Builtin,
        value: &'a Expr,
    ) -> Checked<()> {
        let what = format!("`{}`", builtin.name);
        match builtin.name {
            "blend" => settings.key.blend = self.blend(builtin, value, settings.key.kind)?,
            "order" => settings.order = self.evaluate_constant(value, &what)?,
            "soft" => settings.soft = self.evaluate_constant(value, &what)?,
            "lit" => {
                let lit = self.evaluate_as(value, ValueType::Bool)?[0];
                settings.key.lit = self.constant(lit, &what, value.span)? != 0.0;
            }
            "resolution" => {
                let share = self.evaluate_constant(value, &what)?;
                let reduction = [1.0, 0.5, 0.25].iter().position(|&known| known == share);
                let refuse =
                    || self.fail(Code::InvalidValue, value.span, "`resolution` is 1, 0.5 or 0.25");
                settings.key.reduction = reduction.ok_or_else(refuse)? as u8;
            }
            _ => settings.model = Some(self.mesh_shape(builtin, value)?),
        }
        Ok(())
    }

    fn blend(&mut self, builtin: &Builtin, value: &'a Expr, kind: DrawKind) -> Checked<Blend> {
        match (self.choice(builtin, value)?, kind == DrawKind::Points) {
            ("add", _) => Ok(Blend::Add),
            ("nearest" | "opaque", true) => Ok(Blend::Nearest),
            ("over", false) => Ok(Blend::Over),
            ("translucent", false) => Ok(Blend::Translucent),
            ("opaque", false) => Ok(Blend::Opaque),
            (_, true) => Err(self.fail_with(
                Code::InvalidValue,
                value.span,
                "points cannot blend this way",
                "use `nearest` or `add`",
            )),
            (_, false) => Err(self.fail_with(
                Code::InvalidValue,
                value.span,
                "`nearest` is for points",
                "use `opaque`",
            )),
        }
    }

    fn mesh_shape(&mut self, builtin: &Builtin, value: &'a Expr) -> Checked<Arc<Model>> {
        match &value.kind {
            ExprKind::Call(name, arguments) if name.text == "tier" => {
                self.for_tier(name, arguments, |checker, value| checker.mesh_shape(builtin, value))
            }
            ExprKind::Name(name) if self.modules[0].value(name).is_none() => {
                Ok(Arc::new(match self.choice(builtin, value)? {
                    "sphere" => Model::sphere(),
                    "cylinder" => Model::cylinder(),
                    "cone" => Model::cone(),
                    _ => Model::cube(),
                }))
            }
            _ => {
                let file = (self.evaluate(value)?, value.span);
                let model = self.open(&file, ReadFiles::read_model)?;
                if model.indices.is_empty() {
                    return Err(self.fail(
                        Code::Asset,
                        value.span,
                        "this model has no triangles to draw",
                    ));
                }
                Ok(model)
            }
        }
    }
}

impl DrawSettings {
    fn new(kind: DrawKind) -> Self {
        let blend = match kind {
            DrawKind::Mesh => Blend::Opaque,
            DrawKind::Points => Blend::Nearest,
            _ => Blend::Add,
        };
        let key = PipelineKey {
            kind,
            blend,
            soft: false,
            lit: false,
            reduction: 0,
            shaded: false,
            placed: false,
            faced: false,
            splatted: false,
            blurred: false,
            glowing: false,
            counted: false,
            encoded: false,
        };
        let model = (kind == DrawKind::Mesh).then(|| Arc::new(Model::cube()));
        Self { key, order: 0.0, soft: 0.0, model }
    }
}
