// A runtime-level module in a dialect that no tool knows.
#target = #acme.target<"npu", {cores = 4 : i32}>
#blob = #acme.composite<8xi8, [
    dense<[1, 2, 3, 4]> : tensor<4xi8>,
    dense<0> : vector<4xi8>,
]>
module attributes {acme.version = 3 : i32} {
  acme.global private @device : !acme.device
  acme.global private mutable @kernel : !acme.kernel
  acme.initializer {
    %c0 = acme.constant 0 : index
    %c1 = acme.constant 1 : index
    %none = acme.null : !acme.device
    %count = acme.devices.count : index
    acme.br ^bb1(%c0, %none : index, !acme.device)
  ^bb1(%i: index, %found: !acme.device):  // 2 preds: ^bb0, ^bb2
    %more = acme.cmp slt, %i, %count : index
    acme.cond_br %more, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %candidate = acme.devices.get %i : !acme.device
    %next = acme.add %i, %c1 : index
    acme.br ^bb1(%next, %candidate : index, !acme.device)
  ^bb3:  // pred: ^bb1
    acme.global.store %found, @device : !acme.device
    acme.return
  }
  acme.initializer {
    %c64 = acme.constant 64 : index
    %device = acme.global.load @device : !acme.device
    %ok, %version = acme.device.query<%device : !acme.device> key("npu" :: "version {") : i1, i32
    acme.cond_br %ok, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    %data = acme.buffer.constant {alignment = 64 : index} : !acme.buffer = #blob
    %scratch = acme.allocator.reserve<%device : !acme.device>
        size(%c64) : !acme.buffer
    %loaded = acme.kernel.create device(%device : !acme.device) binary(@library::@npu) : !acme.kernel
    acme.br ^bb3(%loaded : !acme.kernel)
  ^bb2:  // pred: ^bb0
    acme.fail "no device for #acme.target<\22npu\22> }"
    %nothing = acme.null : !acme.kernel
    acme.br ^bb3(%nothing : !acme.kernel)
  ^bb3(%kernel: !acme.kernel):  // 2 preds: ^bb1, ^bb2
    acme.global.store %kernel, @kernel : !acme.kernel
    acme.return
  }
  acme.executable private @library {
    acme.executable.binary public @npu attributes {data = dense<"0x7F454C460201010000000000"> : vector<12xi8>, target = #target}
  }
  acme.func public @main(%input: !acme.view) -> !acme.view {
    %kernel = acme.global.load @kernel : !acme.kernel
    %output = acme.launch %kernel(%input) : !acme.view
    acme.return %output : !acme.view
  }
}
