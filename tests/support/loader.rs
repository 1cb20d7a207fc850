//! A stand-in for libvulkan.so.1, which faults.rs compiles. It forwards every call, but for the one that the file in
//! `FAULT_FILE` names: "function code calls-to-skip calls-to-fail".

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

type Lookup = extern "C" fn(usize, *const c_char) -> usize;
/// On 64-bit targets each of these functions takes at most six arguments, all in integer registers.
type Call = extern "C" fn(usize, usize, usize, usize, usize, usize) -> i32;

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> usize;
}

const NAMES: [&str; 11] = [
    "vkGetDeviceProcAddr",
    "vkAllocateMemory",
    "vkCreateGraphicsPipelines",
    "vkCreateDescriptorPool",
    "vkQueueSubmit",
    "vkWaitForFences",
    "vkAcquireNextImageKHR",
    "vkQueuePresentKHR",
    "vkCreateComputePipelines",
    "vkCreateInstance",
    "vkEnumeratePhysicalDevices",
];
static REAL: [AtomicUsize; 11] = [const { AtomicUsize::new(0) }; 11];

fn fault(name: &str) -> Option<i32> {
    let file = std::env::var_os("FAULT_FILE")?;
    let text = std::fs::read_to_string(&file).ok()?;
    let numbers: Vec<i32> = text
        .strip_prefix(name)?
        .split_whitespace()
        .map(|word| word.parse().unwrap())
        .collect();
    let (code, skip, count) = (numbers[0], numbers[1], numbers[2]);
    match (skip, count) {
        (0, 1) => std::fs::remove_file(file).unwrap(),
        (0, _) => std::fs::write(file, format!("{name} {code} 0 {}", count - 1)).unwrap(),
        _ => std::fs::write(file, format!("{name} {code} {} {count}", skip - 1)).unwrap(),
    }
    (skip == 0).then_some(code)
}

extern "C" fn call<const N: usize>(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize) -> i32 {
    let real: Call = unsafe { std::mem::transmute(REAL[N].load(SeqCst)) };
    match fault(NAMES[N]) {
        Some(code) if NAMES[N] == "vkQueuePresentKHR" => {
            wait_without_presenting(a, b);
            code
        }
        Some(code) => code,
        None => real(a, b, c, d, e, f),
    }
}

/// A present that fails shows nothing, but still waits for its semaphore.
fn wait_without_presenting(queue: usize, present_info: usize) {
    const SUBMIT_INFO: usize = 4;
    static ALL_COMMANDS: u32 = 0x10000;
    // Both structures begin with a type, a chain, and the count and the list of the semaphores to wait for.
    let [_, _, count, semaphores] = unsafe { *(present_info as *const [usize; 4]) };
    let submit_info = [
        SUBMIT_INFO,
        0,
        count,
        semaphores,
        &raw const ALL_COMMANDS as usize,
        0,
        0,
        0,
        0,
    ];
    let index = NAMES.iter().position(|name| *name == "vkQueueSubmit").unwrap();
    let submit: Call = unsafe { std::mem::transmute(REAL[index].load(SeqCst)) };
    submit(queue, 1, submit_info.as_ptr() as usize, 0, 0, 0);
}

extern "C" fn device_lookup(device: usize, name: *const c_char) -> usize {
    let real: Lookup = unsafe { std::mem::transmute(REAL[0].load(SeqCst)) };
    wrap(name, real(device, name))
}

fn wrap(name: *const c_char, real: usize) -> usize {
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    let Some(index) = NAMES.iter().position(|known| *known == name).filter(|_| real != 0) else {
        return real;
    };
    REAL[index].store(real, SeqCst);
    let calls: [Call; 10] = [
        call::<1>, call::<2>, call::<3>, call::<4>, call::<5>, call::<6>, call::<7>, call::<8>, call::<9>, call::<10>,
    ];
    if index == 0 {
        device_lookup as Lookup as usize
    } else {
        calls[index - 1] as usize
    }
}

#[unsafe(no_mangle)]
extern "C" fn vkGetInstanceProcAddr(instance: usize, name: *const c_char) -> usize {
    let path = CString::new(std::env::var("REAL_LOADER").unwrap()).unwrap();
    let real: Lookup =
        unsafe { std::mem::transmute(dlsym(dlopen(path.as_ptr(), 2), c"vkGetInstanceProcAddr".as_ptr())) };
    wrap(name, real(instance, name))
}
