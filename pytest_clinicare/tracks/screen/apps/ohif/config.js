// Configures OHIF: its basic viewer alone, drawn without a GPU, on the archive of this server.
{
  const root = `${location.origin}/dicomweb`;
  const extension = name => `@ohif/extension-${name}`;
  const set = value => ({ $set: value });

  document.head.appendChild(document.createElement("style")).textContent = `
    /* The archive takes no structured report and the browser no download, so the panel does not offer them. */
    div.bg-background.h-9:has(> .space-x-1 > button) { display: none }
    /* These come and go without a GPU, and mean nothing on a slide. CT images have their own side marks. */
    .ViewportOrientationMarkers { display: none }
    .overlay-item { background: #000a; width: fit-content }`;

  // Left out are the tools that need a GPU, and those whose annotations are not a list of points.
  const toolbarSections = {
    primary: ["MeasurementTools", "Zoom", "Pan", "WindowLevel", "Layout", "MoreTools"],
    MeasurementTools: ["Length", "Bidirectional", "ArrowAnnotate", "EllipticalROI", "RectangleROI", "CircleROI"],
    MoreTools: ["Reset", "rotate-right", "flipHorizontal", "StackScroll", "invert", "Probe", "Angle", "TagBrowser"],
  };

  const isOffered = ({ id }) => Object.values(toolbarSections).flat().includes(id);

  const basicViewer = {
    hide: set(false),
    displayName: set("Basic Viewer"),
    toolbarSections: set(toolbarSections),
    toolbarButtons: { $apply: buttons => buttons.filter(isOffered) },
    extensions: set({ [extension("cornerstone-dicom-sr")]: "^3.0.0" }),
    sopClassHandlers: set([
      `${extension("default")}.sopClassHandlerModule.stack`,
      `${extension("cornerstone-dicom-sr")}.sopClassHandlerModule.dicom-sr`,
    ]),
    routes: {
      0: {
        layoutInstance: {
          props: {
            rightPanels: set([`${extension("cornerstone")}.panelModule.panelMeasurement`]),
            rightPanelClosed: set(false),
            viewports: { $apply: viewports => viewports.slice(0, 2) },
          },
        },
      },
    },
    onModeEnter: {
      $apply: enter =>
        function (context) {
          window.repairCpuRendering();
          enter.call(this, context);
          context.servicesManager.services.customizationService.setCustomizations({
            "ohif.tours": set([]),
            "studyBrowser.thumbnailMenuItems": { $apply: items => items.filter(each => each.id === "tagBrowser") },
            "layoutSelector.advancedPresetGenerator": set(() => []),
          });
          window.measurementStore.open();
        },
    },
    onModeExit: {
      $apply: exit =>
        function (context) {
          window.measurementStore.close();
          exit.call(this, context);
        },
    },
  };

  window.config = () => {
    // The build lists its default plug-ins in these arrays, and each one that stays is loaded at the start.
    window.extensions.splice(0, Infinity, extension("default"), extension("cornerstone"));
    window.modes.splice(0, Infinity, "@ohif/mode-basic");
    return {
      extensions: [],
      modes: [],
      modesConfiguration: { "@ohif/mode-basic": basicViewer },
      showStudyList: true,
      showPatientInfo: "visible",
      investigationalUseDialog: { option: "never" },
      useCPURendering: true,
      maxNumberOfWebWorkers: 1,
      defaultDataSourceName: "archive",
      dataSources: [
        {
          namespace: `${extension("default")}.dataSourcesModule.dicomweb`,
          sourceName: "archive",
          configuration: {
            name: "archive",
            qidoRoot: root,
            wadoRoot: root,
            supportsWildcard: true,
            enableStudyLazyLoad: true,
            imageRendering: "wadors",
            thumbnailRendering: "wadors",
          },
        },
      ],
    };
  };
}
