//! The OpenCL functions that `ocl` imports. Nothing calls them, since workers look each function up at run time. But
//! Rust shares generic code between crates, which can bring in `ocl`'s objects, and Windows' linkers want every symbol
//! of an object even where they drop the code that uses it.

macro_rules! never_called {
    ($($name:ident)*) => {$(
        const _: () = {
            #[unsafe(no_mangle)]
            extern "system" fn $name() {
                unreachable!()
            }
            /// MSVC's code calls an import through this name.
            #[used]
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: extern "system" fn() = $name;
        };
    )*};
}

never_called! {
    clBuildProgram clCompileProgram clCreateBuffer clCreateCommandQueue clCreateContext clCreateContextFromType
    clCreateImage clCreateKernel clCreateKernelsInProgram clCreateProgramWithBinary clCreateProgramWithIL
    clCreateProgramWithSource clCreateSampler clCreateSubBuffer clCreateUserEvent clEnqueueBarrierWithWaitList
    clEnqueueCopyBuffer clEnqueueCopyBufferRect clEnqueueCopyBufferToImage clEnqueueCopyImage
    clEnqueueCopyImageToBuffer clEnqueueFillBuffer clEnqueueFillImage clEnqueueMapBuffer clEnqueueMapImage
    clEnqueueMarkerWithWaitList clEnqueueMigrateMemObjects clEnqueueNDRangeKernel clEnqueueNativeKernel
    clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage clEnqueueTask clEnqueueUnmapMemObject
    clEnqueueWriteBuffer clEnqueueWriteBufferRect clEnqueueWriteImage clFinish clFlush clGetCommandQueueInfo
    clGetContextInfo clGetDeviceIDs clGetDeviceInfo clGetEventInfo clGetEventProfilingInfo
    clGetExtensionFunctionAddressForPlatform clGetImageInfo clGetKernelArgInfo clGetKernelInfo clGetKernelWorkGroupInfo
    clGetMemObjectInfo clGetPlatformIDs clGetPlatformInfo clGetProgramBuildInfo clGetProgramInfo clGetSamplerInfo
    clGetSupportedImageFormats clLinkProgram clReleaseCommandQueue clReleaseContext clReleaseDevice clReleaseEvent
    clReleaseKernel clReleaseMemObject clReleaseProgram clReleaseSampler clRetainCommandQueue clRetainContext
    clRetainDevice clRetainEvent clRetainKernel clRetainMemObject clRetainProgram clRetainSampler clSetEventCallback
    clSetKernelArg clSetMemObjectDestructorCallback clSetUserEventStatus clUnloadPlatformCompiler clWaitForEvents
}
