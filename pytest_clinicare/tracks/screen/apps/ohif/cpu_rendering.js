// Makes Cornerstone, with which OHIF draws, work without a GPU. That is cheaper, and the same on every machine.
{
  // Cornerstone probes for WebGL even when told not to use it, which starts a software GPU.
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
    return kind.includes("webgl") ? null : getContext.call(this, kind, ...options);
  };

  let isRepaired = false;

  window.repairCpuRendering = () => {
    if (isRepaired) return;
    isRepaired = true;
    const methods = cornerstone.StackViewport.prototype;
    const configure = methods._configureRenderingPipeline;
    const fitted = (image, width, height) => Math.min(width / image.width, height / image.height);
    Object.assign(methods, {
      // A viewport gives no position until its image has loaded, and OHIF's overlay then crashes the viewer.
      _configureRenderingPipeline(...options) {
        configure.apply(this, options);
        this.canvasToWorld = (...point) => this.canvasToWorldCPU(...point) ?? [0, 0, 0];
      },
      // A pan is restored in other units than it was saved in, so that a series comes back off center.
      setPanCPU([x, y]) {
        if (!this._cpuFallbackEnabledElement.image) return;
        this._cpuFallbackEnabledElement.viewport.translation = { x, y };
        this.setCameraCPU({});
      },
      // A zoom is not relative to the viewport's size, so that an image does not fit after a change of layout.
      getZoomCPU() {
        const { canvas, image, viewport } = this._cpuFallbackEnabledElement;
        return image ? viewport.scale / fitted(image, canvas.width, canvas.height) : 1;
      },
      setZoomCPU(zoom) {
        const { image } = this._cpuFallbackEnabledElement;
        const { clientWidth, clientHeight } = this.element;
        if (image) this.setCameraCPU({ scale: zoom * fitted(image, clientWidth, clientHeight) });
      },
    });
  };
}
