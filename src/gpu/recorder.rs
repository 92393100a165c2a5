//! The GPU work of the steps since the last frame, kept until the host offers an encoder.

use std::sync::{Arc, OnceLock};

use super::{ComputeContext, DispatchParams, Table, context::GROUP_SIZE};

/// A table past this size is closed, so that a long catch-up fits any device's bindings.
const SHEET_BYTES: usize = 16 << 20;

/// What a kernel works on, beside the table.
#[derive(Clone, Default, PartialEq)]
pub struct Buffers {
    pub state: Option<wgpu::Buffer>,
    pub counters: Option<wgpu::Buffer>,
    pub data: Option<wgpu::Buffer>,
    pub sums: Option<wgpu::Buffer>,
}

impl Buffers {
    /// Each of them in the order of its fields, or a stand-in.
    pub fn or_stand_ins<'a>(&'a self, compute: &'a ComputeContext) -> [&'a wgpu::Buffer; 4] {
        let own = [&self.state, &self.counters, &self.data, &self.sums];
        std::array::from_fn(|i| own[i].as_ref().unwrap_or(&compute.placeholders[i]))
    }

    pub fn bind(
        &self,
        compute: &ComputeContext,
        table: &wgpu::Buffer,
        scratch: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let [state, counters, data, sums] = self.or_stand_ins(compute);
        let storage = [table, state, counters, scratch, data, sums];
        let entries: [_; 7] = std::array::from_fn(|binding| match binding {
            0 => DispatchParams::entry(table),
            _ => wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: storage[binding - 1].as_entire_binding(),
            },
        });
        compute.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("mizzle kernel"),
            layout: &compute.layout,
            entries: &entries,
        })
    }
}

/// Words on their way back from the GPU. They stay empty if the device is lost.
pub type Reading = Arc<OnceLock<Vec<u32>>>;

/// Records something of a tool's own between two passes, such as a timestamp.
pub type Mark = Arc<dyn Fn(&mut wgpu::CommandEncoder) + Send + Sync>;

enum Command {
    Run {
        pipeline: Arc<wgpu::ComputePipeline>,
        buffers: Buffers,
        call: u32,
        threads: u32,
    },
    /// Copies the start of a buffer, or that of the scratch.
    Copy {
        from: Option<wgpu::Buffer>,
        to: wgpu::Buffer,
        offset: u64,
        bytes: u64,
    },
    /// Reads and then zeroes the start of a buffer, or reads that of the scratch.
    Take {
        from: Option<wgpu::Buffer>,
        bytes: u64,
        into: Reading,
    },
    Mark(Mark),
}

pub struct Recorder {
    pub compute: Arc<ComputeContext>,
    pub table: Table,
    commands: Vec<Command>,
    /// Each closed table, with how many commands use it.
    sheets: Vec<(wgpu::Buffer, usize)>,
    scratch: Option<wgpu::Buffer>,
    scratch_words: u64,
    groups: Vec<(Buffers, wgpu::BindGroup)>,
}

impl Recorder {
    pub fn new(compute: Arc<ComputeContext>) -> Self {
        let table = Table::new(&compute.device);
        Self {
            compute,
            table,
            commands: Vec::new(),
            sheets: Vec::new(),
            scratch: None,
            scratch_words: 0,
            groups: Vec::new(),
        }
    }

    pub fn run(
        &mut self,
        pipeline: &Arc<wgpu::ComputePipeline>,
        buffers: Buffers,
        call: DispatchParams,
        tunables: &[u32],
        threads: u32,
    ) {
        let call = self.table.call(call, tunables);
        self.commands.push(Command::Run { pipeline: pipeline.clone(), buffers, call, threads });
    }

    /// Copies from the start of `from`.
    pub fn copy(&mut self, from: &wgpu::Buffer, to: &wgpu::Buffer, offset: u64, bytes: u64) {
        self.commands.push(Command::Copy {
            from: Some(from.clone()),
            to: to.clone(),
            offset,
            bytes,
        });
    }

    /// Copies what the kernels so far have left at the start of the scratch.
    pub fn copy_scratch(&mut self, to: &wgpu::Buffer, offset: u64, bytes: u64) {
        self.reserve_scratch(bytes / 4);
        self.commands.push(Command::Copy { from: None, to: to.clone(), offset, bytes });
    }

    /// Reads and zeroes the first words of a buffer; with none, reads those of the scratch.
    pub fn take(&mut self, from: Option<&wgpu::Buffer>, words: u64) -> Reading {
        let into = Reading::default();
        self.commands.push(Command::Take {
            from: from.cloned(),
            bytes: words * 4,
            into: into.clone(),
        });
        into
    }

    pub fn mark(&mut self, mark: Mark) {
        self.commands.push(Command::Mark(mark));
    }

    pub fn reserve_scratch(&mut self, words: u64) {
        self.scratch_words = self.scratch_words.max(words);
    }

    pub fn release_scratch(&mut self) {
        self.scratch = None;
    }

    pub fn bytes(&self) -> u64 {
        self.scratch.as_ref().map_or(0, wgpu::Buffer::size)
    }

    /// The bytes of what is waiting for an encoder.
    pub fn backlog(&self) -> usize {
        self.sheets.len() * SHEET_BYTES + self.table.bytes() + size_of_val(&*self.commands)
    }

    pub fn discard(&mut self) {
        self.commands.clear();
        self.sheets.clear();
        self.table.clear();
    }

    /// Says that no later command refers to what the table holds.
    pub fn checkpoint(&mut self) {
        if self.table.bytes() > SHEET_BYTES.min(self.compute.binding_bytes as usize / 2) {
            self.close_sheet();
        }
    }

    fn close_sheet(&mut self) {
        let earlier: usize = self.sheets.iter().map(|sheet| sheet.1).sum();
        let table = self.table.upload(&self.compute.device, wgpu::BufferUsages::STORAGE);
        self.sheets.push((table, self.commands.len() - earlier));
    }

    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder) -> Result<(), String> {
        if self.commands.is_empty() {
            self.table.clear();
            return Ok(());
        }
        let wanted = std::mem::take(&mut self.scratch_words);
        let scratch = match self.scratch.take().filter(|scratch| scratch.size() >= wanted * 4) {
            Some(scratch) => scratch,
            None => {
                let ample = (wanted + wanted / 4).min(self.compute.binding_bytes / 4).max(wanted);
                self.compute.buffer("mizzle scratch", ample).inspect_err(|_| self.discard())?
            }
        };
        self.close_sheet();
        let Self { compute, commands, sheets, groups, .. } = self;
        let mut commands = commands.drain(..);
        for (table, count) in sheets.drain(..) {
            let mut pass = None;
            for command in commands.by_ref().take(count) {
                let Command::Run { pipeline, buffers, call, threads } = command else {
                    pass = None;
                    transfer(&compute.device, encoder, command, &scratch);
                    continue;
                };
                let group =
                    groups.iter().rposition(|known| known.0 == buffers).unwrap_or_else(|| {
                        let group = buffers.bind(compute, &table, &scratch);
                        groups.push((buffers, group));
                        groups.len() - 1
                    });
                let pass = pass.get_or_insert_with(|| {
                    encoder.begin_compute_pass(&Default::default()).forget_lifetime()
                });
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(0, &groups[group].1, &[call]);
                dispatch(compute, pass, threads);
            }
            groups.clear();
        }
        self.scratch = Some(scratch);
        Ok(())
    }
}

/// Starts at least this many threads.
pub fn dispatch(compute: &ComputeContext, pass: &mut wgpu::ComputePass, threads: u32) {
    let groups = threads.div_ceil(GROUP_SIZE);
    let rows = groups.div_ceil(compute.max_workgroups).max(1);
    pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
}

fn transfer(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    command: Command,
    scratch: &wgpu::Buffer,
) {
    match command {
        Command::Run { .. } => {}
        Command::Mark(mark) => mark(encoder),
        Command::Copy { from, to, offset, bytes } => {
            encoder.copy_buffer_to_buffer(from.as_ref().unwrap_or(scratch), 0, &to, offset, bytes)
        }
        Command::Take { from, bytes, into } => {
            let readback = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("mizzle readback"),
                size: bytes,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            encoder.copy_buffer_to_buffer(from.as_ref().unwrap_or(scratch), 0, &readback, 0, bytes);
            from.inspect(|from| encoder.clear_buffer(from, 0, Some(bytes)));
            encoder.map_buffer_on_submit(
                &readback.clone(),
                wgpu::MapMode::Read,
                ..,
                move |mapped| {
                    let bytes = mapped.ok().and_then(|()| readback.get_mapped_range(..).ok());
                    into.get_or_init(|| {
                        bytes.map(|bytes| bytemuck::pod_collect_to_vec(&bytes)).unwrap_or_default()
                    });
                },
            );
        }
    }
}
